title: {en: Add-k smoothing, de: Add-k-Glättung}
topic: smoothing
notation: decimals
words:
  sport: {de: Sport}
  politics: {de: Politik}
  goal: {de: Tor}
  team: {de: Team}
  coach: {de: Trainer}
  match: {de: Spiel}
  vote: {de: Wahl}
  law: {de: Gesetz}
  party: {de: Partei}
  tax: {de: Steuer}
  victory: {de: Sieg}
  year: {de: Jahr}
  word: {de: Wort}
  add one: {de: k = 1}
  unseen words: {de: ungesehene Wörter}
  other k: {de: andere k}
symbols: {size: '|V|'}
draw:
  k: choice([0.2, 0.5, 1, 2, 3])
  order: shuffled(classes)
  # Words seen in the first class only, in the second only, and in both.
  own: sample(typical[first], randint(2, 3))
  foreign: sample(typical[second], randint(2, 3))
  tally: >-
    {w: {first: 0 if w in foreign else randint(2, 12), second: 0 if w in own else randint(2, 12)}
     for w in [*own, *foreign, "victory", "year"]}
  shared: choice(["victory", "year"])
let:
  classes: ["sport", "politics"]
  typical: {"sport": ["goal", "team", "coach", "match"], "politics": ["vote", "law", "party", "tax"]}
  first: order[0]
  second: order[1]
  seen: table(sorted(tally), classes, [[tally[w][c] for c in classes] for w in sorted(tally)], "word")
  size: len(tally)
  unseen: foreign[0]
  n_first: topic_tokens[first]
  n_second: topic_tokens[second]
text:
  en: |
    The table shows how often each word of the vocabulary $V$ occurs in the headlines of two classes. There are
    no other words.

    {{ seen }}

    Estimate the word probabilities of a multinomial model, using add-$k$ smoothing with $k = {{ k }}$.
  de: |
    Die Tabelle zeigt, wie oft jedes Wort des Vokabulars $V$ in den Schlagzeilen zweier Klassen vorkommt. Andere
    Wörter gibt es nicht.

    {{ seen }}

    Schätzen Sie die Wortwahrscheinlichkeiten eines multinomialen Modells mit Add-$k$-Glättung für $k = {{ k }}$.
conventions:
  en: Add-$k$ smoothing adds $k$ to the count of every word of $V$ in every class, and then takes relative frequencies within the class.
  de: Die Add-$k$-Glättung erhöht in jeder Klasse die Anzahl jedes Wortes aus $V$ um $k$ und bildet dann relative Häufigkeiten innerhalb der Klasse.
steps:
  topic_tokens:
    ask:
      en: How many tokens $T_c$ does each class have, before smoothing?
      de: Wie viele Token $T_c$ hat jede Klasse vor der Glättung?
    value: "{c: sum(column(seen, c).values()) for c in classes}"
    symbol: T_c
    formula: {en: '\sum_w \text{count}(w, c)', de: '\sum_w \text{Anzahl}(w, c)'}
    mistakes:
      types_for_tokens:
        value: "{c: len([w for w in seen.rows if seen[w, c] > 0]) for c in classes}"
        say:
          en: You counted different words (types). Every occurrence of a word is a token.
          de: Sie haben die verschiedenen Wörter (Types) gezählt. Jedes Vorkommen eines Wortes ist ein Token.
  p_unseen_word:
    ask:
      en: Estimate $p({{ unseen }} \mid {{ first }})$.
      de: Schätzen Sie $p({{ unseen }} \mid {{ first }})$.
    value: add_k(0, n_first, size, k)
    symbol: 'p({{ unseen }} \mid {{ first }})'
    formula: {en: '\frac{\text{count}(w, c) + k}{T_c + k \cdot |V|}', de: '\frac{\text{Anzahl}(w, c) + k}{T_c + k \cdot |V|}'}
    working: '\frac{0 + {{ k }} }{ {{ n_first }} + {{ k }} \cdot {{ size }} }'
    explain:
      en: Each of the {{ size }} words gains $k$, so the class's total grows by $k \cdot |V|$.
      de: Jedes der {{ size }} Wörter bekommt $k$ dazu, also wächst die Summe der Klasse um $k \cdot |V|$.
    mistakes:
      v_left_out:
        value: k / (n_first + k)
        say:
          en: You added $k$ to the total only once, but every word of the vocabulary has gained $k$.
          de: Sie haben $k$ nur einmal zur Summe addiert, aber jedes Wort des Vokabulars hat $k$ dazubekommen.
      denominator_unchanged:
        value: k / n_first
        say:
          en: What you add to the counts also enlarges their total. Otherwise the estimates add up to more than 1.
          de: Was Sie zu den Anzahlen addieren, vergrößert auch ihre Summe. Sonst ergeben die Schätzungen zusammen mehr als 1.
      v_per_class:
        value: add_k(0, n_first, size - len(foreign), k)
        credit: 0.25
        say:
          en: You counted only the words that occur in this class. The vocabulary is the same for all classes.
          de: Sie haben nur die Wörter gezählt, die in dieser Klasse vorkommen. Das Vokabular ist für alle Klassen dasselbe.
      v_without_k:
        value: k / (n_first + size)
        when: k != 1
        credit: 0.25
        say:
          en: That denominator belongs to $k = 1$. By how much does the total grow when each word gains $k$?
          de: Dieser Nenner gehört zu $k = 1$. Um wie viel wächst die Summe, wenn jedes Wort $k$ dazubekommt?
  p_shared_word:
    ask:
      en: Estimate $p({{ shared }} \mid c)$ for both classes.
      de: Schätzen Sie $p({{ shared }} \mid c)$ für beide Klassen.
    value: "{c: add_k(seen[shared, c], topic_tokens[c], size, k) for c in classes}"
    points: 2
    symbol: 'p({{ shared }} \mid c)'
    formula: {en: '\frac{\text{count}(w, c) + k}{T_c + k \cdot |V|}', de: '\frac{\text{Anzahl}(w, c) + k}{T_c + k \cdot |V|}'}
    mistakes:
      not_smoothed:
        value: "{c: seen[shared, c] / topic_tokens[c] for c in classes}"
        say:
          en: Words that were seen are smoothed too. The probability for the unseen ones has to come from somewhere.
          de: Auch gesehene Wörter werden geglättet. Die Wahrscheinlichkeit für die ungesehenen muss irgendwo herkommen.
      one_denominator_for_both:
        value: "{c: add_k(seen[shared, c], n_first, size, k) for c in classes}"
        credit: 0.5
        say:
          en: You used one class's denominator for both. The classes share $|V|$, but not their number of tokens.
          de: Sie haben den Nenner einer Klasse für beide verwendet. Gemeinsam ist den Klassen $|V|$, nicht aber die Zahl der Token.
      v_left_out:
        value: "{c: (seen[shared, c] + k) / (topic_tokens[c] + k) for c in classes}"
        say:
          en: You added $k$ to each total only once, but every word of the vocabulary has gained $k$.
          de: Sie haben $k$ nur einmal zu jeder Summe addiert, aber jedes Wort des Vokabulars hat $k$ dazubekommen.
      v_per_class:
        value: "{c: add_k(seen[shared, c], topic_tokens[c], len([w for w in seen.rows if seen[w, c] > 0]), k) for c in classes}"
        credit: 0.25
        say:
          en: You counted only the words that occur in each class. The vocabulary is the same for all classes.
          de: Sie haben nur die Wörter gezählt, die in der jeweiligen Klasse vorkommen. Das Vokabular ist für alle Klassen dasselbe.
  p_seen_words:
    ask:
      en: Before smoothing, the words that occur in the class *{{ first }}* had all of its probability. How much do they keep together?
      de: Vor der Glättung hatten die Wörter, die in der Klasse *{{ first }}* vorkommen, die ganze Wahrscheinlichkeit. Wie viel behalten sie zusammen?
    value: 1 - len(foreign) * p_unseen_word
    symbol: {en: 'p(\text{seen} \mid {{ first }})', de: 'p(\text{gesehen} \mid {{ first }})'}
    formula: '1 - {{ len(foreign) }} \cdot p({{ unseen }} \mid {{ first }})'
    working: '1 - {{ len(foreign) }} \cdot \frac{ {{ k }} }{ {{ n_first + k * size }} }'
    explain:
      en: The estimates add up to 1, and each of the {{ len(foreign) }} unseen words gets the same share. The larger $k$, the more they take.
      de: Die Schätzungen ergeben zusammen 1, und jedes der {{ len(foreign) }} ungesehenen Wörter bekommt denselben Anteil. Je größer $k$, desto mehr geht an sie.
    mistakes:
      one_unseen_word:
        value: 1 - p_unseen_word
        say:
          en: More than one word never occurs in this class, and each of them gets a share.
          de: In dieser Klasse fehlt mehr als ein Wort, und jedes davon bekommt einen Anteil.
  add_k_estimates:
    ask:
      en: >-
        Write `add_k_estimates(counts, vocabulary, k)`. The dictionary `counts` holds one class's word counts and
        leaves out unseen words; the list `vocabulary` holds all words. Return a dictionary with the smoothed
        probability of every word of the vocabulary.
      de: >-
        Schreiben Sie `add_k_estimates(counts, vocabulary, k)`. Das Dictionary `counts` enthält die Worthäufigkeiten
        einer Klasse, ohne die ungesehenen Wörter; die Liste `vocabulary` enthält alle Wörter. Geben Sie ein
        Dictionary mit der geglätteten Wahrscheinlichkeit jedes Wortes im Vokabular zurück.
    solution: smoothing.py
    points: 2
    digits: 6
    examples:
      - '({"red": 4, "green": 1}, ["red", "green", "blue"], 1)'
    cases:
      add one: '({w: randint(2, 20) for w in typical["sport"]}, typical["sport"], 1)'
      unseen words: '({w: randint(2, 20) for w in sample(typical["politics"], randint(0, 3))}, typical["politics"], 1)'
      other k: '({w: randint(2, 20) for w in sample(seen.rows, 4)}, list(seen.rows), choice([0.1, 0.5, 2, 5]))'
