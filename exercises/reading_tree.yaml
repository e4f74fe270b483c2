title:
  en: Reading a decision tree
  de: Einen Entscheidungsbaum lesen
topic: trees
notation: fractions
words:
  dialogue: {de: Dialog}
  tense: {de: Tempus}
  sentences: {de: Sätze}
  humour: {de: Humor}
  yes: {de: ja}
  no: {de: nein}
  past: {de: Prät.}
  present: {de: Präs.}
  short: {de: kurz}
  long: {de: lang}
  story: {de: Text}
  author: {de: Autorin}
draw:
  tree: random_tree(features, authors, 3)
  drawn: random_examples(features, randint(7, 9))
  misjudged: sample(range(1, n + 1), randint(1, 3))
  gold: >-
    [choice([a for a in authors if (a == tree_predict(tree, drawn[i])) != (i in misjudged)]) for i in range(1, n + 1)]
let:
  features: '{"dialogue": ["yes", "no"], "tense": ["past", "present"], "sentences": ["short", "long"], "humour": ["yes", "no"]}'
  authors: '["Ada", "Bea", "Cleo"]'
  n: len(drawn.rows) - 1
  unknown: drawn[n + 1]
  stories: >-
    table(drawn.rows, list(features) + ["author"],
          [[*cells, author] for cells, author in zip(drawn.cells, gold + ["?"])], "story")
text:
  en: |
    This tree guesses which of three authors wrote a short story.

    {{ tree_diagram(tree) }}

    The authors of stories 1 to {{ n }} are known. They serve as a test set. Story {{ n + 1 }} is anonymous.

    {{ stories }}
  de: |
    Dieser Baum errät, welche von drei Autorinnen eine Kurzgeschichte geschrieben hat.

    {{ tree_diagram(tree) }}

    Bei den Texten 1 bis {{ n }} ist die Autorin bekannt. Diese Texte dienen als Testdaten. Text {{ n + 1 }} ist anonym.

    {{ stories }}
steps:
  questions_asked:
    ask:
      en: Which features does the tree ask about for story {{ n + 1 }}? List them in order, from the root down.
      de: Nach welchen Merkmalen fragt der Baum bei Text {{ n + 1 }}? Nennen Sie sie der Reihe nach, von der Wurzel abwärts.
    value: tree_path(tree, unknown)
    symbol: {en: '\text{path}', de: '\text{Pfad}'}
    formula: ''
    working: ''
    explain:
      en: 'The answers lead the way: {% for f in questions_asked %}{{ f }} = {{ unknown[f] }}{% if not loop.last %}, then {% endif %}{% endfor %}.'
      de: 'Die Antworten geben den Weg vor: {% for f in questions_asked %}{{ f }} = {{ unknown[f] }}{% if not loop.last %}, dann {% endif %}{% endfor %}.'
    mistakes:
      order_of_the_table:
        value: '[f for f in features if f in tree_path(tree, unknown)]'
        credit: 0.5
        say:
          en: >-
            These are the right features, but in the order of the table. The tree sets the order, and each answer
            decides the next question.
          de: >-
            Das sind die richtigen Merkmale, aber in der Reihenfolge der Tabelle. Die Reihenfolge bestimmt der Baum, und
            jede Antwort entscheidet über die nächste Frage.
  guessed_author:
    ask:
      en: Whom does the tree take for the author of story {{ n + 1 }}?
      de: Wen hält der Baum für die Autorin von Text {{ n + 1 }}?
    value: tree_predict(tree, unknown)
    options: authors
    symbol: '\hat{y}_{ {{ n + 1 }} }'
    formula: ''
    working: ''
    explain:
      en: That is the leaf at the end of the path. The fourth feature plays no part for this story.
      de: Das ist das Blatt am Ende des Pfades. Das vierte Merkmal spielt bei diesem Text keine Rolle.
  tree_predictions:
    ask:
      en: List the tree's predictions for stories 1 to {{ n }}, in this order.
      de: Nennen Sie die Vorhersagen des Baums für die Texte 1 bis {{ n }}, in dieser Reihenfolge.
    value: '[tree_predict(tree, drawn[i]) for i in range(1, n + 1)]'
    points: 2
    symbol: '\hat{y}'
    formula: ''
    working: ''
    explain: |
      {% for i in range(1, n + 1) %}
      1. {% for f in tree_path(tree, drawn[i]) %}{{ f }} = {{ drawn[i, f] }} → {% endfor %}{{ tree_predictions[i - 1] }}
      {% endfor %}
    mistakes:
      gold_for_prediction:
        value: gold
        say:
          en: Those are the true authors. The tree does not see that column, and it can be wrong.
          de: Das sind die wahren Autorinnen. Der Baum kennt diese Spalte nicht und kann sich irren.
  misjudged_stories:
    ask:
      en: Which test stories does the tree get wrong? Give the set of their numbers.
      de: Bei welchen Testtexten irrt sich der Baum? Geben Sie die Menge ihrer Nummern an.
    value: '{i + 1 for i in range(n) if tree_predictions[i] != gold[i]}'
    symbol: E
    formula: '\{ i : \hat{y}_i \neq y_i \}'
    working: ''
    mistakes:
      counted_from_zero:
        value: '{i for i in range(n) if tree_predictions[i] != gold[i]}'
        credit: 0.5
        say:
          en: Those are positions in a Python list, which start at 0. The stories are numbered from 1.
          de: Das sind Positionen in einer Python-Liste, die bei 0 beginnen. Die Texte sind ab 1 nummeriert.
  tree_accuracy:
    ask:
      en: What is the tree's accuracy on the test set?
      de: Wie hoch ist die Accuracy des Baums auf den Testdaten?
    value: (n - len(misjudged_stories)) / n
    symbol: '\mathrm{Acc}'
    formula: '\frac{N - |E|}{N}'
    working: '\frac{ {{ n }} - {{ len(misjudged_stories) }} }{ {{ n }} }'
    mistakes:
      error_rate:
        value: len(misjudged_stories) / n
        say:
          en: That is the error rate. Accuracy is the share of predictions that are right.
          de: Das ist die Fehlerrate. Die Accuracy ist der Anteil der richtigen Vorhersagen.
      anonymous_story_counted:
        value: (n - len(misjudged_stories)) / (n + 1)
        say:
          en: The anonymous story has no gold label, so it is not part of the test set.
          de: Der anonyme Text hat kein Gold-Label und gehört deshalb nicht zu den Testdaten.
