title:
  en: Precision, recall and F1
  de: Precision, Recall und F1
topic: evaluation
notation: fractions
words:
  spam: {de: Spam}
  wanted: {de: erwünscht}
  gold: {de: Gold}
  predicted: {de: Vorhersage}
  more misses: {de: mehr False Negatives}
  more false alarms: {de: mehr False Positives}
  division by zero: {de: Division durch null}
symbols: {tp: '\mathrm{TP}', fp: '\mathrm{FP}', fn: '\mathrm{FN}', tn: '\mathrm{TN}', n: N}
draw:
  tp: randint(18, 60)
  fp: randint(3, 30)
  fn: randint(3, 30)
  tn: randint(70, 160)
let:
  n: tp + fp + fn + tn
  matrix: table(["spam", "wanted"], ["spam", "wanted"], [[tp, fn], [fp, tn]], "gold", "predicted")
require:
  # Only then do the harmonic and the arithmetic mean differ clearly.
  - abs(spam_precision - spam_recall) >= 0.12
text:
  en: |
    A spam filter was tested on {{ n }} emails. This is its confusion matrix.

    {{ matrix }}
  de: |
    Ein Spamfilter wurde an {{ n }} E-Mails getestet. Dies ist seine Konfusionsmatrix.

    {{ matrix }}
conventions:
  en: The positive class is *spam*. Rows are gold labels, and columns are predictions.
  de: Die positive Klasse ist *Spam*. In den Zeilen stehen die Gold-Labels, in den Spalten die Vorhersagen.
steps:
  spam_precision:
    ask:
      en: What is the filter's precision?
      de: Wie hoch ist die Precision des Filters?
    value: tp / (tp + fp)
    symbol: P
    explain:
      en: Precision is $p(\text{gold} = \text{spam} \mid \text{predicted} = \text{spam})$, so only the first column counts.
      de: >-
        Die Precision ist $p(\text{Gold} = \text{Spam} \mid \text{Vorhersage} = \text{Spam})$. Es zählt also nur die
        erste Spalte.
    mistakes:
      recall_for_precision:
        value: recall(matrix, "spam")
        say:
          en: >-
            That is the recall. Precision starts from the emails that the filter *marked* as spam. Check which way round
            the matrix is.
          de: >-
            Das ist der Recall. Die Precision geht von den E-Mails aus, die der Filter als Spam *markiert* hat. Prüfen
            Sie auch, was in den Zeilen und was in den Spalten steht.
      specificity_for_precision:
        value: specificity(matrix, "spam")
        say:
          en: >-
            That is the specificity. Both measures suffer from false alarms, but precision does not use the true
            negatives.
          de: >-
            Das ist die Spezifität. Beide Maße leiden unter Fehlalarmen, aber in die Precision gehen die True Negatives
            nicht ein.
      divided_by_all:
        value: tp / n
        say:
          en: You divided by all emails, which gives a joint probability. Precision is conditional on the prediction *spam*.
          de: >-
            Sie haben durch alle E-Mails geteilt und so eine gemeinsame Wahrscheinlichkeit erhalten. Die Precision ist
            auf die Vorhersage *Spam* bedingt.
  spam_recall:
    ask:
      en: What is its recall, also called sensitivity?
      de: Wie hoch ist sein Recall, auch Sensitivität genannt?
    value: tp / (tp + fn)
    symbol: R
    explain:
      en: Recall is $p(\text{predicted} = \text{spam} \mid \text{gold} = \text{spam})$, so only the first row counts.
      de: >-
        Der Recall ist $p(\text{Vorhersage} = \text{Spam} \mid \text{Gold} = \text{Spam})$. Es zählt also nur die erste
        Zeile.
    mistakes:
      precision_for_recall:
        value: precision(matrix, "spam")
        say:
          en: >-
            That is the precision. Recall starts from the emails that really *are* spam, and asks how many of them were
            caught.
          de: >-
            Das ist die Precision. Der Recall geht von den E-Mails aus, die wirklich Spam *sind*, und fragt, wie viele
            davon erkannt wurden.
      accuracy_for_recall:
        value: accuracy(matrix)
        say:
          en: That is the accuracy, which covers both classes. Recall looks at the real spam only.
          de: Das ist die Accuracy, die beide Klassen umfasst. Der Recall betrachtet nur den echten Spam.
  spam_specificity:
    ask:
      en: What is its specificity?
      de: Wie hoch ist seine Spezifität?
    value: tn / (tn + fp)
    symbol: '\mathrm{Spec}'
    explain:
      en: Specificity is the recall of the negative class, so only the second row counts.
      de: Die Spezifität ist der Recall der negativen Klasse. Es zählt also nur die zweite Zeile.
    mistakes:
      precision_for_specificity:
        value: precision(matrix, "spam")
        say:
          en: >-
            That is the precision, which is not another name for specificity. Ask how many of the wanted emails get
            through.
          de: >-
            Das ist die Precision, und die ist nicht dasselbe wie die Spezifität. Gefragt ist, wie viele der erwünschten
            E-Mails durchkommen.
      column_for_row:
        value: precision(matrix, "wanted")
        say:
          en: You divided by the emails that the filter let through. Specificity starts from those that really are wanted.
          de: >-
            Sie haben durch die E-Mails geteilt, die der Filter durchgelassen hat. Die Spezifität geht von denen aus,
            die wirklich erwünscht sind.
  spam_f1:
    ask:
      en: Combine precision and recall into the $F_1$ score.
      de: Fassen Sie Precision und Recall zum $F_1$-Wert zusammen.
    value: 2 * spam_precision * spam_recall / (spam_precision + spam_recall)
    symbol: F_1
    points: 2
    explain:
      en: The harmonic mean lies nearer to the smaller of the two values, so one good measure cannot make up for a poor one.
      de: >-
        Das harmonische Mittel liegt näher am kleineren der beiden Werte. Ein guter Wert kann einen schlechten also
        nicht ausgleichen.
    mistakes:
      arithmetic_mean:
        value: (spam_precision + spam_recall) / 2
        say:
          en: That is the arithmetic mean. $F_1$ is the *harmonic* mean, which punishes a gap between precision and recall.
          de: >-
            Das ist das arithmetische Mittel. $F_1$ ist das *harmonische* Mittel, das einen Abstand zwischen Precision
            und Recall bestraft.
      factor_two_lost:
        value: 1 / (1 / spam_precision + 1 / spam_recall)
        credit: 0.5
        say:
          en: A factor is missing. Try your formula on $P = R = 1$, where any mean must be 1.
          de: Es fehlt ein Faktor. Probieren Sie Ihre Formel mit $P = R = 1$ aus. Jeder Mittelwert muss dann 1 sein.
  precision_recall_f1:
    ask:
      en: >-
        Write `precision_recall_f1(gold, predicted)`. It takes two equally long lists of the labels 1 (positive)
        and 0, and returns the tuple `(precision, recall, f1)`. A measure that would divide by zero is 0.
      de: >-
        Schreiben Sie `precision_recall_f1(gold, predicted)`. Die Funktion erhält zwei gleich lange Listen mit den
        Labels 1 (positiv) und 0 und gibt das Tupel `(precision, recall, f1)` zurück. Ein Maß, bei dem durch null
        geteilt würde, ist 0.
    solution: evaluation.py
    points: 3
    digits: 6
    examples:
      - ([1, 1, 1, 1, 0, 0], [1, 0, 0, 0, 1, 0])
      - ([1, 0], [0, 0])
    # The last group has a perfect classifier among its cases, so that returning zeros earns nothing.
    cases:
      more misses: random_labels([1, 0], [[randint(1, 9), randint(5, 9)], [randint(0, 4), randint(1, 9)]])
      more false alarms: random_labels([1, 0], [[randint(1, 9), randint(0, 4)], [randint(5, 9), randint(1, 9)]])
      division by zero: >-
        random_labels([1, 0], choice([[[0, randint(1, 5)], [0, 3]], [[0, 0], [randint(1, 5), 3]],
                                      [[0, 0], [0, randint(1, 5)]], [[randint(1, 5), 0], [0, 0]]]))
    repeats: 20
