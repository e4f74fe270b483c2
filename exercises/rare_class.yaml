title:
  en: When accuracy misleads
  de: Wenn die Accuracy täuscht
topic: evaluation
notation: decimals
symbols:
  n: N
  n_pos: 'N_{+}'
  n_neg: 'N_{-}'
  hit_rate: R
  pass_rate: '\mathrm{Spec}'
draw:
  n_pos: 20 * randint(1, 9)
  n_neg: 100 * randint(18, 60)
  hit_rate: randint(12, 19) / 20
  pass_rate: randint(90, 98) / 100
let:
  n: n_pos + n_neg
require:
  - n_pos / n <= 0.06
  # The point of the exercise: doing nothing looks better than a useful detector.
  - baseline_accuracy - detector_accuracy >= 0.005
text:
  en: |
    A news site wants to find threats among its readers' comments. Its test set has {{ n }} comments, of which
    {{ n_pos }} are threats and {{ n_neg }} are harmless. Two systems are compared on it.

    - The *baseline* calls every comment harmless.
    - The *detector* has a recall of {{ hit_rate | percent }} and a specificity of {{ pass_rate | percent }}.
  de: |
    Eine Nachrichtenseite will Drohungen in ihren Kommentaren finden. Die Testdaten umfassen {{ n }} Kommentare,
    von denen {{ n_pos }} Drohungen und {{ n_neg }} harmlos sind. Darauf werden zwei Systeme verglichen.

    - Die *Baseline* stuft jeden Kommentar als harmlos ein.
    - Der *Detektor* hat einen Recall von {{ hit_rate | percent }} und eine Spezifität von {{ pass_rate | percent }}.
conventions:
  en: The positive class is *threat*.
  de: Die positive Klasse ist *Drohung*.
steps:
  baseline_accuracy:
    ask:
      en: What is the baseline's accuracy?
      de: Wie hoch ist die Accuracy der Baseline?
    value: n_neg / n
    symbol: '\mathrm{Acc}_B'
    explain:
      en: The baseline is right about every harmless comment and wrong about every threat.
      de: Die Baseline liegt bei jedem harmlosen Kommentar richtig und bei jeder Drohung falsch.
    mistakes:
      recall_for_accuracy:
        value: 0
        say:
          en: The baseline finds no threat, but accuracy also counts the harmless comments that it gets right.
          de: >-
            Die Baseline findet zwar keine Drohung, aber die Accuracy zählt auch die harmlosen Kommentare, bei denen sie
            richtig liegt.
      error_rate:
        value: n_pos / n
        say:
          en: That is the share of comments that the baseline gets *wrong*.
          de: Das ist der Anteil der Kommentare, bei denen die Baseline *falsch* liegt.
  threats_found:
    ask:
      en: How many threats does the detector find?
      de: Wie viele Drohungen findet der Detektor?
    value: round(hit_rate * n_pos)
    symbol: '\mathrm{TP}'
    formula: 'R \cdot N_{+}'
    working: '{{ hit_rate }} \cdot {{ n_pos }}'
    mistakes:
      share_of_all:
        value: round(hit_rate * n)
        say:
          en: Recall is a share of the threats, not of all comments.
          de: Der Recall ist ein Anteil an den Drohungen, nicht an allen Kommentaren.
  false_alarms:
    ask:
      en: How many harmless comments does it report as threats?
      de: Wie viele harmlose Kommentare meldet er als Drohung?
    value: round((1 - pass_rate) * n_neg)
    symbol: '\mathrm{FP}'
    formula: '(1 - \mathrm{Spec}) \cdot N_{-}'
    working: '(1 - {{ pass_rate }}) \cdot {{ n_neg }}'
    mistakes:
      true_negatives:
        value: round(pass_rate * n_neg)
        say:
          en: Those are the harmless comments that the detector rightly lets pass. The false alarms are the others.
          de: Das sind die harmlosen Kommentare, die der Detektor zu Recht durchlässt. Die Fehlalarme sind die übrigen.
      misses_for_false_alarms:
        value: n_pos - threats_found
        say:
          en: Those are the threats that the detector misses. False alarms arise among the harmless comments.
          de: Das sind die Drohungen, die der Detektor übersieht. Fehlalarme entstehen unter den harmlosen Kommentaren.
  detector_accuracy:
    ask:
      en: What is the detector's accuracy?
      de: Wie hoch ist die Accuracy des Detektors?
    value: (threats_found + (n_neg - false_alarms)) / n
    symbol: '\mathrm{Acc}_D'
    explain:
      en: The true negatives are the harmless comments minus the false alarms.
      de: Die True Negatives sind die harmlosen Kommentare abzüglich der Fehlalarme.
    mistakes:
      classes_not_weighted:
        value: (hit_rate + pass_rate) / 2
        say:
          en: >-
            The mean of recall and specificity is the *balanced* accuracy. Plain accuracy counts every comment once, so
            the large class weighs more.
          de: >-
            Der Mittelwert von Recall und Spezifität ist die *Balanced* Accuracy. Die gewöhnliche Accuracy zählt jeden
            Kommentar einmal, sodass die große Klasse schwerer wiegt.
  detector_precision:
    ask:
      en: What is the detector's precision?
      de: Wie hoch ist die Precision des Detektors?
    value: threats_found / (threats_found + false_alarms)
    symbol: P
    explain:
      en: There are so many harmless comments that even a low error rate on them gives many false alarms.
      de: Auch eine kleine Fehlalarmrate ergibt viele Fehlalarme, weil es so viele harmlose Kommentare gibt.
    mistakes:
      specificity_for_precision:
        value: pass_rate
        say:
          en: That is the specificity. Precision asks how many of the detector's alarms are justified.
          de: Das ist die Spezifität. Die Precision fragt, wie viele Alarme des Detektors berechtigt sind.
      base_rate_ignored:
        value: hit_rate / (hit_rate + 1 - pass_rate)
        say:
          en: That would hold if threats were as common as harmless comments. Work with the counts, not with the rates.
          de: >-
            Das würde gelten, wenn Drohungen so häufig wären wie harmlose Kommentare. Rechnen Sie mit den Anzahlen,
            nicht mit den Raten.
  why_accuracy_misleads:
    ask:
      en: Which system would you use? Explain why accuracy is a poor guide here, and name a better measure.
      de: >-
        Welches System würden Sie einsetzen? Erklären Sie, warum die Accuracy hier wenig taugt, und nennen Sie ein
        besseres Maß.
    points: 2
    rubric:
      en: >-
        One point for explaining that the large harmless class dominates accuracy, so the baseline wins although it
        finds no threat. One point for choosing the detector by a measure of the rare class (recall with precision, or
        F1).
      de: >-
        Ein Punkt für die Erklärung, dass die große harmlose Klasse die Accuracy bestimmt, sodass die Baseline gewinnt,
        obwohl sie keine Drohung findet. Ein Punkt für die Wahl des Detektors anhand eines Maßes für die seltene Klasse
        (Recall mit Precision oder F1).
    answer:
      en: >-
        The detector. Nearly all comments are harmless, so accuracy mostly measures how those are treated, and the
        baseline wins without finding a single threat. Precision and recall of the rare class, or their F1, show the
        difference: the baseline's recall is 0.
      de: >-
        Den Detektor. Fast alle Kommentare sind harmlos, also misst die Accuracy vor allem den Umgang mit ihnen, und die
        Baseline gewinnt, ohne eine einzige Drohung zu finden. Precision und Recall der seltenen Klasse oder ihr F1-Wert
        zeigen den Unterschied: Der Recall der Baseline ist 0.
