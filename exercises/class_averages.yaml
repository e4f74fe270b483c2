title:
  en: Averaging over several classes
  de: Mittelwerte über mehrere Klassen
topic: evaluation
notation: decimals
words:
  person: {de: Person}
  place: {de: Ort}
  company: {de: Firma}
  gold: {de: Gold}
  predicted: {de: Vorhersage}
draw:
  # One large, well recognised class and one small, hard one pull the three averages apart.
  by_size: shuffled(["person", "place", "company"])
  cells: >-
    [[randint(40, 70), randint(1, 6), randint(4, 9)],
     [randint(5, 10), randint(14, 25), randint(1, 5)],
     [randint(1, 4), randint(1, 3), randint(3, 8)]]
let:
  classes: '["person", "place", "company"]'
  matrix: >-
    table(classes, classes, [[cells[by_size.index(g)][by_size.index(p)] for p in classes] for g in classes],
          "gold", "predicted")
  sizes: row_sums(matrix)
  chosen: column_sums(matrix)
  n: total(matrix)
  n_right: sum(matrix[c, c] for c in classes)
require:
  - f1_micro - f1_macro >= 0.05
  - abs(f1_weighted - f1_micro) >= 0.003
  - class_f1s[by_size[2]] + 0.1 < class_f1s[by_size[1]]
text:
  en: |
    A system sorts the names in newspaper articles into three classes. On {{ n }} names it gives this
    confusion matrix.

    {{ matrix }}
  de: |
    Ein System ordnet die Namen in Zeitungsartikeln drei Klassen zu. Für {{ n }} Namen ergibt sich diese
    Konfusionsmatrix.

    {{ matrix }}
conventions:
  en: >-
    Rows are gold labels, and columns are predictions. Macro $F_1$ is the mean of the classes' $F_1$ scores.
    The weighted average weights each class by its number of gold labels.
  de: >-
    In den Zeilen stehen die Gold-Labels, in den Spalten die Vorhersagen. Makro-$F_1$ ist der Mittelwert der
    $F_1$-Werte der Klassen. Im gewichteten Mittel zählt jede Klasse mit der Anzahl ihrer Gold-Labels.
steps:
  class_precisions:
    ask:
      en: Give the precision of each class.
      de: Geben Sie die Precision jeder Klasse an.
    value: '{c: precision(matrix, c) for c in classes}'
    symbol: P_c
    formula: '\frac{\mathrm{TP}_c}{\mathrm{TP}_c + \mathrm{FP}_c}'
    working: |
      \begin{pmatrix}
      {% for c in classes %}
        \frac{ {{ matrix[c, c] }} }{ {{ chosen[c] }} }{% if not loop.last %} \\ {% endif %}
      {% endfor %}
      \end{pmatrix}
    explain:
      en: Each cell of the diagonal is divided by the sum of its column.
      de: Jede Zelle der Diagonale wird durch die Summe ihrer Spalte geteilt.
    mistakes:
      recall_for_precision:
        value: '{c: recall(matrix, c) for c in classes}'
        say:
          en: >-
            Those are the recalls. Precision divides by all names that were *predicted* to be in the class. Is that a
            row or a column here?
          de: >-
            Das sind die Recall-Werte. Die Precision teilt durch alle Namen, für die die Klasse *vorhergesagt* wurde.
            Ist das hier eine Zeile oder eine Spalte?
  class_recalls:
    ask:
      en: Give the recall of each class.
      de: Geben Sie den Recall jeder Klasse an.
    value: '{c: recall(matrix, c) for c in classes}'
    symbol: R_c
    formula: '\frac{\mathrm{TP}_c}{\mathrm{TP}_c + \mathrm{FN}_c}'
    working: |
      \begin{pmatrix}
      {% for c in classes %}
        \frac{ {{ matrix[c, c] }} }{ {{ sizes[c] }} }{% if not loop.last %} \\ {% endif %}
      {% endfor %}
      \end{pmatrix}
    explain:
      en: Each cell of the diagonal is divided by the sum of its row.
      de: Jede Zelle der Diagonale wird durch die Summe ihrer Zeile geteilt.
    mistakes:
      precision_for_recall:
        value: '{c: precision(matrix, c) for c in classes}'
        say:
          en: >-
            Those are the precisions. Recall divides by all names that really belong to the class. Is that a row or a
            column here?
          de: >-
            Das sind die Precision-Werte. Der Recall teilt durch alle Namen, die wirklich zur Klasse gehören. Ist das
            hier eine Zeile oder eine Spalte?
  class_f1s:
    ask:
      en: Give the $F_1$ score of each class.
      de: Geben Sie den $F_1$-Wert jeder Klasse an.
    value: '{c: harmonic_mean(class_precisions[c], class_recalls[c]) for c in classes}'
    symbol: 'F_{1,c}'
    formula: '\frac{2 \cdot P_c \cdot R_c}{P_c + R_c}'
    working: |
      \begin{pmatrix}
      {% for c in classes %}
        \frac{2 \cdot {{ class_precisions[c] | decimal }} \cdot {{ class_recalls[c] | decimal }} }
        { {{ class_precisions[c] | decimal }} + {{ class_recalls[c] | decimal }} }
        {% if not loop.last %} \\ {% endif %}
      {% endfor %}
      \end{pmatrix}
    mistakes:
      arithmetic_mean:
        value: '{c: (class_precisions[c] + class_recalls[c]) / 2 for c in classes}'
        say:
          en: You took the arithmetic mean of precision and recall. $F_1$ is their *harmonic* mean.
          de: Sie haben das arithmetische Mittel von Precision und Recall gebildet. $F_1$ ist ihr *harmonisches* Mittel.
      factor_two_lost:
        value: '{c: harmonic_mean(class_precisions[c], class_recalls[c]) / 2 for c in classes}'
        credit: 0.5
        say:
          en: A factor is missing. A mean always lies between the two values that it combines.
          de: Es fehlt ein Faktor. Ein Mittelwert liegt immer zwischen den beiden Werten, aus denen er gebildet wird.
  f1_macro:
    ask:
      en: What is the macro $F_1$?
      de: Wie hoch ist der Makro-$F_1$-Wert?
    value: mean(class_f1s.values())
    symbol: {en: 'F_1^{\text{macro}}', de: 'F_1^{\text{Makro}}'}
    formula: '\frac{1}{3} \sum_c F_{1,c}'
    working: |
      \frac{
      {% for c in classes %}
        {{ class_f1s[c] | decimal }}{% if not loop.last %} + {% endif %}
      {% endfor %}
      }{3}
    mistakes:
      micro_for_macro:
        value: micro_average(matrix, "f1")
        say:
          en: That is the micro average, in which every *name* counts the same. In the macro average every *class* does.
          de: >-
            Das ist das Mikro-Mittel, in dem jeder *Name* gleich viel zählt. Im Makro-Mittel zählt jede *Klasse* gleich
            viel.
      f1_of_means:
        value: harmonic_mean(mean(class_precisions.values()), mean(class_recalls.values()))
        credit: 0.5
        say:
          en: >-
            You averaged precision and recall first and then took their $F_1$. Some books do, but this sheet states the
            other convention.
          de: >-
            Sie haben erst Precision und Recall gemittelt und daraus $F_1$ berechnet. Manche Bücher tun das, aber auf
            diesem Blatt gilt die andere Konvention.
  f1_weighted:
    ask:
      en: What is the weighted average of the $F_1$ scores?
      de: Wie hoch ist das gewichtete Mittel der $F_1$-Werte?
    value: sum(sizes[c] * class_f1s[c] for c in classes) / n
    symbol: {en: 'F_1^{\text{weighted}}', de: 'F_1^{\text{gewichtet}}'}
    formula: '\frac{1}{N} \sum_c N_c \cdot F_{1,c}'
    working: |
      \frac{
      {% for c in classes %}
        {{ sizes[c] }} \cdot {{ class_f1s[c] | decimal }}{% if not loop.last %} + {% endif %}
      {% endfor %}
      }{ {{ n }} }
    explain:
      en: The weight $N_c$ is the sum of the row of class $c$.
      de: Das Gewicht $N_c$ ist die Zeilensumme der Klasse $c$.
    mistakes:
      weighted_by_predictions:
        value: sum(chosen[c] * class_f1s[c] for c in classes) / n
        say:
          en: You weighted each class by how often it was predicted. The weights are the numbers of gold labels.
          de: >-
            Sie haben jede Klasse damit gewichtet, wie oft sie vorhergesagt wurde. Die Gewichte sind aber die Anzahlen
            der Gold-Labels.
  f1_micro:
    ask:
      en: What is the micro $F_1$?
      de: Wie hoch ist der Mikro-$F_1$-Wert?
    value: micro_average(matrix, "f1")
    symbol: {en: 'F_1^{\text{micro}}', de: 'F_1^{\text{Mikro}}'}
    formula: '\frac{2 \cdot \mathrm{TP}}{2 \cdot \mathrm{TP} + \mathrm{FP} + \mathrm{FN}}'
    working: '\frac{2 \cdot {{ n_right }} }{2 \cdot {{ n_right }} + {{ n - n_right }} + {{ n - n_right }} }'
    explain:
      en: >-
        TP, FP and FN are added up over the classes. Each error is a false positive of one class and a false
        negative of another, so micro precision, micro recall and micro $F_1$ all equal the accuracy.
      de: >-
        TP, FP und FN werden über die Klassen summiert. Jeder Fehler ist ein False Positive der einen und ein False
        Negative einer anderen Klasse. Deshalb sind Mikro-Precision, Mikro-Recall und Mikro-$F_1$ gleich der Accuracy.
    mistakes:
      macro_for_micro:
        value: f1_macro
        say:
          en: That is the macro average. For the micro average, first add up TP, FP and FN over the classes.
          de: Das ist das Makro-Mittel. Für das Mikro-Mittel summieren Sie zuerst TP, FP und FN über die Klassen.
  macro_or_micro:
    ask:
      en: Why do macro and micro $F_1$ differ here? Which would you report if all three classes matter equally?
      de: >-
        Warum unterscheiden sich Makro- und Mikro-$F_1$ hier? Welchen Wert würden Sie berichten, wenn alle drei Klassen
        gleich wichtig sind?
    rubric:
      en: >-
        Half for seeing that the large, well recognised class dominates the micro average while the small, weak one has
        a full third of the macro average. Half for choosing macro.
      de: >-
        Die Hälfte für die Erkenntnis, dass die große, gut erkannte Klasse das Mikro-Mittel dominiert, während die
        kleine, schwache ein volles Drittel des Makro-Mittels ausmacht. Die Hälfte für die Wahl von Makro.
    answer:
      en: >-
        The micro average counts every name once, so the large and well recognised class *{{ by_size[0] }}* dominates it.
        In the macro average the small class *{{ by_size[2] }}*, which is recognised poorly, counts just as much and pulls
        the value down. If all classes matter equally, macro is the one to report.
      de: >-
        Im Mikro-Mittel zählt jeder Name einmal, daher dominiert die große und gut erkannte Klasse *{{ by_size[0] }}*.
        Im Makro-Mittel zählt die kleine, schlecht erkannte Klasse *{{ by_size[2] }}* genauso viel und zieht den Wert
        nach unten. Sind alle Klassen gleich wichtig, sollte man den Makro-Wert berichten.
