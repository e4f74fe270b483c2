title:
  en: Two kinds of macro F1
  de: Zwei Arten von Makro-F1
topic: evaluation
notation: decimals
words:
  German: {de: Deutsch}
  Dutch: {de: Niederländisch}
  Frisian: {de: Friesisch}
  gold: {de: Gold}
  predicted: {de: Vorhersage}
  any classes: {de: beliebige Klassen}
  a class never predicted: {de: eine nie vorhergesagte Klasse}
  a class only predicted: {de: eine Klasse ohne Gold-Label}
draw:
  # The system over-predicts German, so precision and recall differ and so do the two rules.
  german: '[randint(25, 45), randint(12, 25), randint(2, 8)]'
  dutch: '[randint(1, 4), randint(12, 30), randint(1, 5)]'
let:
  classes: '["German", "Dutch", "Frisian"]'
  matrix: table(classes, classes, [german, dutch, [0, 0, 0]], "predicted", "gold")
  chosen: row_sums(matrix)
  sizes: column_sums(matrix)
require:
  - f1_of_means - mean_of_f1s >= 0.008
text:
  en: |
    A language identifier was tested on {{ total(matrix) }} short messages. It never chose Frisian.

    {{ matrix }}

    Textbooks define macro $F_1$ in two ways. Work out both.
  de: |
    Ein System zur Sprachidentifikation wurde an {{ total(matrix) }} Kurznachrichten getestet. Für Friesisch hat es
    sich nie entschieden.

    {{ matrix }}

    Lehrbücher definieren Makro-$F_1$ auf zwei Arten. Berechnen Sie beide.
conventions:
  en: >-
    In this exercise the **rows are the predictions** and the columns are the gold labels, as in Jurafsky and Martin.
    A measure that would divide by zero is 0. All three classes count in every average.
  de: >-
    In dieser Aufgabe stehen **in den Zeilen die Vorhersagen** und in den Spalten die Gold-Labels, wie bei Jurafsky und
    Martin. Ein Maß, bei dem durch null geteilt würde, ist 0. In jeden Mittelwert gehen alle drei Klassen ein.
steps:
  language_precisions:
    ask:
      en: Give the precision of each language.
      de: Geben Sie die Precision jeder Sprache an.
    value: '{c: precision(matrix, c, zero_division=0) for c in classes}'
    symbol: P_c
    formula: '\frac{\mathrm{TP}_c}{\mathrm{TP}_c + \mathrm{FP}_c}'
    working: |
      \begin{pmatrix}
      {% for c in classes[:2] %}
        \frac{ {{ matrix[c, c] }} }{ {{ chosen[c] }} } \\
      {% endfor %}
      0 \end{pmatrix}
    explain:
      en: Here the denominators are the row sums. That of Frisian is 0, so the convention applies.
      de: Die Nenner sind hier die Zeilensummen. Die für Friesisch ist 0, also greift die Konvention.
    mistakes:
      matrix_transposed:
        value: '{c: precision(matrix, c, rows="gold", zero_division=0) for c in classes}'
        say:
          en: You read the rows as gold labels, which gives the recalls. In this matrix they are the predictions.
          de: >-
            Sie haben die Zeilen als Gold-Labels gelesen und so die Recall-Werte erhalten. In dieser Matrix stehen dort
            die Vorhersagen.
      zero_division_as_one:
        value: '{c: precision(matrix, c, zero_division=1) for c in classes}'
        credit: 0.67
        say:
          en: Some tools count 0/0 as 1, since no prediction was wrong. This sheet states another convention.
          de: >-
            Manche Programme werten 0/0 als 1, weil keine Vorhersage falsch war. Auf diesem Blatt gilt eine andere
            Konvention.
  language_recalls:
    ask:
      en: Give the recall of each language.
      de: Geben Sie den Recall jeder Sprache an.
    value: '{c: recall(matrix, c) for c in classes}'
    symbol: R_c
    formula: '\frac{\mathrm{TP}_c}{\mathrm{TP}_c + \mathrm{FN}_c}'
    working: |
      \begin{pmatrix}
      {% for c in classes %}
        \frac{ {{ matrix[c, c] }} }{ {{ sizes[c] }} }{% if not loop.last %} \\ {% endif %}
      {% endfor %}
      \end{pmatrix}
    mistakes:
      matrix_transposed:
        value: '{c: recall(matrix, c, rows="gold", zero_division=0) for c in classes}'
        say:
          en: You read the rows as gold labels, which gives the precisions. In this matrix the gold labels are the columns.
          de: >-
            Sie haben die Zeilen als Gold-Labels gelesen und so die Precision-Werte erhalten. In dieser Matrix stehen
            die Gold-Labels in den Spalten.
  macro_pr:
    ask:
      en: Give macro precision and macro recall, in this order.
      de: Geben Sie Makro-Precision und Makro-Recall an, in dieser Reihenfolge.
    value: (mean(language_precisions.values()), mean(language_recalls.values()))
    symbol: '(\bar{P}, \bar{R})'
    formula: '\left( \frac{1}{3} \sum_c P_c,\ \frac{1}{3} \sum_c R_c \right)'
    working: |
      \begin{pmatrix}
      {% for by_class in [language_precisions, language_recalls] %}
        (
        {% for c in classes %}
          {{ by_class[c] | decimal }}{% if not loop.last %} + {% endif %}
        {% endfor %}
        ) / 3 {% if not loop.last %} \\ {% endif %}
      {% endfor %}
      \end{pmatrix}
    mistakes:
      class_left_out:
        value: (sum(language_precisions.values()) / 2, sum(language_recalls.values()) / 2)
        say:
          en: You left Frisian out. A class on which the system fails completely still counts in the average.
          de: Sie haben Friesisch weggelassen. Auch eine Klasse, bei der das System völlig versagt, zählt im Mittelwert mit.
  f1_of_means:
    ask:
      en: 'First definition: what is the $F_1$ score of macro precision and macro recall?'
      de: 'Erste Definition: Wie hoch ist der $F_1$-Wert aus Makro-Precision und Makro-Recall?'
    value: harmonic_mean(*macro_pr)
    symbol: 'F_1(\bar{P}, \bar{R})'
    formula: '\frac{2 \cdot \bar{P} \cdot \bar{R}}{\bar{P} + \bar{R}}'
    working: |
      \frac{2 \cdot {{ macro_pr[0] | decimal }} \cdot {{ macro_pr[1] | decimal }} }{ {{ macro_pr[0] | decimal }} + {{ macro_pr[1] | decimal }} }
    mistakes:
      other_definition:
        value: macro_f1(matrix, "mean_of_f1", zero_division=0)
        say:
          en: That is the other definition. Here, average first and take the harmonic mean last.
          de: Das ist die andere Definition. Hier wird zuerst gemittelt und zuletzt das harmonische Mittel gebildet.
  language_f1s:
    ask:
      en: Give the $F_1$ score of each language.
      de: Geben Sie den $F_1$-Wert jeder Sprache an.
    value: '{c: harmonic_mean(language_precisions[c], language_recalls[c], zero_division=0) for c in classes}'
    symbol: 'F_{1,c}'
    formula: '\frac{2 \cdot P_c \cdot R_c}{P_c + R_c}'
    working: |
      \begin{pmatrix}
      {% for c in classes[:2] %}
        \frac{2 \cdot {{ language_precisions[c] | decimal }} \cdot {{ language_recalls[c] | decimal }} }
        { {{ language_precisions[c] | decimal }} + {{ language_recalls[c] | decimal }} }
        \\
      {% endfor %}
      0 \end{pmatrix}
    mistakes:
      arithmetic_mean:
        value: '{c: (language_precisions[c] + language_recalls[c]) / 2 for c in classes}'
        say:
          en: You took the arithmetic mean of precision and recall. $F_1$ is their *harmonic* mean.
          de: Sie haben das arithmetische Mittel von Precision und Recall gebildet. $F_1$ ist ihr *harmonisches* Mittel.
  mean_of_f1s:
    ask:
      en: "Second definition: what is the mean of the languages' $F_1$ scores?"
      de: 'Zweite Definition: Wie hoch ist der Mittelwert der $F_1$-Werte der Sprachen?'
    value: mean(language_f1s.values())
    symbol: '\bar{F}_1'
    formula: '\frac{1}{3} \sum_c F_{1,c}'
    working: |
      \frac{
      {% for c in classes %}
        {{ language_f1s[c] | decimal }}{% if not loop.last %} + {% endif %}
      {% endfor %}
      }{3}
    explain:
      en: This value is never above that of the first definition. Whoever reports a macro $F_1$ should say which one it is.
      de: >-
        Dieser Wert liegt nie über dem der ersten Definition. Wer einen Makro-$F_1$-Wert berichtet, sollte dazusagen,
        welcher gemeint ist.
    mistakes:
      class_left_out:
        value: sum(language_f1s.values()) / 2
        say:
          en: You left Frisian out. A class on which the system fails completely still counts in the average.
          de: Sie haben Friesisch weggelassen. Auch eine Klasse, bei der das System völlig versagt, zählt im Mittelwert mit.
      micro_for_macro:
        value: micro_average(matrix, "f1")
        say:
          en: >-
            That is the micro average, in which every *message* counts the same. In the macro average every *language*
            does.
          de: >-
            Das ist das Mikro-Mittel, in dem jede *Nachricht* gleich viel zählt. Im Makro-Mittel zählt jede *Sprache*
            gleich viel.
  macro_averaged_f1:
    ask:
      en: >-
        Write `macro_averaged_f1(gold, predicted)` by the second definition. It takes two equally long lists of class
        names. Every class that occurs in at least one of the lists counts.
      de: >-
        Schreiben Sie `macro_averaged_f1(gold, predicted)` nach der zweiten Definition. Die Funktion erhält zwei gleich
        lange Listen von Klassennamen. Jede Klasse, die in mindestens einer der Listen vorkommt, zählt mit.
    solution: evaluation.py
    points: 3
    digits: 6
    examples:
      - (["de", "de", "nl", "nl"], ["de", "de", "de", "nl"])
      - (["de", "fy"], ["de", "nl"])
    cases:
      any classes: >-
        choice([random_labels(sample(["de", "nl", "fy", "en", "da", "sv"], k), random_matrix(k, k, 1, 4)) for k in [2, 4]])
      a class never predicted: random_labels(["de", "nl", "fy"], [random_vector(2, 1, 6) + [0] for row in range(3)])
      a class only predicted: random_labels(["de", "nl", "fy"], random_matrix(2, 3, 1, 6) + [[0, 0, 0]])
