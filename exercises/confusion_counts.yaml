title:
  en: From labels to a confusion matrix
  de: Von den Labels zur Konfusionsmatrix
topic: evaluation
notation: fractions
words:
  post: {de: Beitrag}
  gold: {de: Gold}
  predicted: {de: Vorhersage}
symbols: {n: N}
given: [gold_labels, predicted_labels]
draw:
  # Four different counts, so that no two cells can be confused unnoticed.
  errors: sample(range(1, 6), 2)
  hits: sample([k for k in range(3, 9) if k not in errors], 2)
  labels: random_labels([1, 0], [[hits[0], errors[0]], [errors[1], hits[1]]])
let:
  gold_labels: labels[0]
  predicted_labels: labels[1]
  n: len(gold_labels)
  matrix: confusion_matrix(gold_labels, predicted_labels, [1, 0])
  posts: >-
    {(g, p): {i + 1 for i in range(n) if gold_labels[i] == g and predicted_labels[i] == p}
     for g in [1, 0] for p in [1, 0]}
  halves: >-
    [table(["gold", "predicted"], range(a + 1, b + 1), [gold_labels[a:b], predicted_labels[a:b]], "", "post")
     for a, b in [(0, (n + 1) // 2), ((n + 1) // 2, n)]]
require:
  - 14 <= n <= 20
  - sum(hits) > sum(errors)
text:
  en: |
    A classifier is meant to spot irony in forum posts. To test it, its predictions for {{ n }} posts are
    compared with the gold labels. The label 1 means *ironic*, and 0 means *not ironic*.

    {{ halves[0] }}

    {{ halves[1] }}
  de: |
    Ein Klassifikator soll Ironie in Forenbeiträgen erkennen. Zum Test werden seine Vorhersagen für {{ n }}
    Beiträge mit den Gold-Labels verglichen. Das Label 1 steht für *ironisch*, 0 für *nicht ironisch*.

    {{ halves[0] }}

    {{ halves[1] }}
conventions:
  en: The positive class is 1. A confusion matrix has the gold labels in its rows and the predictions in its columns.
  de: Die positive Klasse ist 1. In den Zeilen der Konfusionsmatrix stehen die Gold-Labels, in den Spalten die Vorhersagen.
steps:
  n_true_pos:
    ask:
      en: How many true positives (TP) are there?
      de: Wie viele True Positives (TP) gibt es?
    value: true_positives(matrix, 1)
    symbol: '\mathrm{TP}'
    formula: '|\{ i : y_i = 1,\ \hat{y}_i = 1 \}|'
    working: '|{{ posts[1, 1] }}|'
    explain:
      en: Here $y_i$ is the gold label of post $i$, and $\hat{y}_i$ is the prediction for it.
      de: Dabei ist $y_i$ das Gold-Label von Beitrag $i$ und $\hat{y}_i$ die Vorhersage dafür.
    mistakes:
      all_predicted_positive:
        value: sum(predicted_labels)
        say:
          en: You counted every post that was predicted to be ironic. A positive is only *true* if the gold label agrees.
          de: >-
            Sie haben alle Beiträge gezählt, die als ironisch vorhergesagt wurden. *True* ist ein Positive nur, wenn das
            Gold-Label übereinstimmt.
      all_gold_positive:
        value: sum(gold_labels)
        say:
          en: You counted every ironic post, including those that the classifier missed.
          de: Sie haben alle ironischen Beiträge gezählt, auch die, die der Klassifikator übersehen hat.
  n_false_pos:
    ask:
      en: How many false positives (FP) are there?
      de: Wie viele False Positives (FP) gibt es?
    value: false_positives(matrix, 1)
    symbol: '\mathrm{FP}'
    formula: '|\{ i : y_i = 0,\ \hat{y}_i = 1 \}|'
    working: '|{{ posts[0, 1] }}|'
    mistakes:
      misses_for_false_alarms:
        value: false_negatives(matrix, 1)
        say:
          en: >-
            Those are the false negatives. *Positive* names the prediction, not the gold label, so a false positive is a
            false alarm.
          de: >-
            Das sind die False Negatives. *Positive* bezeichnet die Vorhersage, nicht das Gold-Label. Ein False Positive
            ist also ein Fehlalarm.
      all_errors:
        value: sum(errors)
        say:
          en: You counted all errors. Only those where the classifier said 1 are false positives.
          de: Sie haben alle Fehler gezählt. False Positives sind nur die, bei denen der Klassifikator 1 vorhergesagt hat.
  n_false_neg:
    ask:
      en: How many false negatives (FN) are there?
      de: Wie viele False Negatives (FN) gibt es?
    value: false_negatives(matrix, 1)
    symbol: '\mathrm{FN}'
    formula: '|\{ i : y_i = 1,\ \hat{y}_i = 0 \}|'
    working: '|{{ posts[1, 0] }}|'
    mistakes:
      false_alarms_for_misses:
        value: false_positives(matrix, 1)
        say:
          en: >-
            Those are the false positives. *Negative* names the prediction, not the gold label, so a false negative is a
            miss.
          de: >-
            Das sind die False Positives. *Negative* bezeichnet die Vorhersage, nicht das Gold-Label. Ein False Negative
            wurde also übersehen.
  n_true_neg:
    ask:
      en: How many true negatives (TN) are there?
      de: Wie viele True Negatives (TN) gibt es?
    value: true_negatives(matrix, 1)
    symbol: '\mathrm{TN}'
    formula: '|\{ i : y_i = 0,\ \hat{y}_i = 0 \}|'
    working: '|{{ posts[0, 0] }}|'
    mistakes:
      all_predicted_negative:
        value: predicted_labels.count(0)
        say:
          en: You counted every post with the prediction 0, whether or not that was right.
          de: Sie haben alle Beiträge mit der Vorhersage 0 gezählt, ob sie nun stimmt oder nicht.
  irony_matrix:
    ask:
      en: Arrange the four counts as a confusion matrix, with class 1 first in both rows and columns.
      de: Ordnen Sie die vier Zahlen als Konfusionsmatrix an. Klasse 1 steht in Zeilen und Spalten jeweils zuerst.
    value: table([1, 0], [1, 0], [[n_true_pos, n_false_neg], [n_false_pos, n_true_neg]], "gold", "predicted")
    symbol: C
    formula: '\begin{pmatrix} \mathrm{TP} & \mathrm{FN} \\ \mathrm{FP} & \mathrm{TN} \end{pmatrix}'
    working: '{{ irony_matrix.cells }}'
    mistakes:
      matrix_transposed:
        value: table([1, 0], [1, 0], [[n_true_pos, n_false_pos], [n_false_neg, n_true_neg]], "gold", "predicted")
        credit: 0.5
        say:
          en: >-
            Your matrix is transposed. Some textbooks write it that way, but here each row holds the posts of one gold
            label.
          de: >-
            Ihre Matrix ist transponiert. Manche Lehrbücher schreiben sie so, aber hier enthält jede Zeile die Beiträge
            mit demselben Gold-Label.
  irony_accuracy:
    ask:
      en: What is the classifier's accuracy?
      de: Wie hoch ist die Accuracy des Klassifikators?
    value: (n_true_pos + n_true_neg) / n
    symbol: '\mathrm{Acc}'
    mistakes:
      true_negatives_left_out:
        value: n_true_pos / n
        say:
          en: >-
            Calling a sincere post *not ironic* is a correct decision too. Accuracy counts the correct decisions of both
            classes.
          de: >-
            Auch ein ernst gemeinter Beitrag, der als *nicht ironisch* eingestuft wird, ist richtig klassifiziert. Die
            Accuracy zählt die richtigen Entscheidungen beider Klassen.
      error_rate:
        value: (n_false_pos + n_false_neg) / n
        say:
          en: That is the error rate. Accuracy is the share of decisions that were right.
          de: Das ist die Fehlerrate. Die Accuracy ist der Anteil der richtigen Entscheidungen.
