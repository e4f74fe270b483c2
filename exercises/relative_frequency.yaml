title: {en: Relative frequency and probability, de: Relative Häufigkeit und Wahrscheinlichkeit}
topic: cards
notation: decimals
words:
  "8": {en: an eight, de: eine Acht}
  "9": {en: a nine, de: eine Neun}
  "10": {en: a ten, de: eine Zehn}
  J: {en: a jack, de: ein Bube}
  Q: {en: a queen, de: eine Dame}
  K: {en: a king, de: ein König}
  at least: {de: mindestens}
  at most: {de: höchstens}
  draws: {de: Züge}
  relative frequency: {de: relative Häufigkeit}
  different cards: {de: verschiedene Karten}
  repeated cards: {de: wiederholte Karten}
symbols: {n: n, n_more: m, more_hits: 'H_m'}
given: [drawn_cards]
draw:
  direction: choice(["at least", "at most"])
  span: choice([2, 3, 5, 6])
  drawn_cards: choices(deck(32), randint(12, 20))
  # Only whether each later draw was a hit is kept.
  later: choices([1, 0], 10 * randint(12, 20), [span, 8 - span])
let:
  ranks: 'ranks_of(deck(32))[-span:] if direction == "at least" else ranks_of(deck(32))[:span]'
  bound: 'ranks[0] if direction == "at least" else ranks[-1]'
  event: with_rank(deck(32), ranks)
  n: len(drawn_cards)
  hits: "[c for c in drawn_cards if c in event]"
  too_often: len(hits) / n > span / 8
  n_more: len(later)
  more_hits: sum(later)
  history: list(enumerate(running_frequencies([1], [int(c in event) for c in drawn_cards] + later), 1))
require:
  - 0 < n_hits < n
  # The longer series should be the better estimate, as it usually is.
  - abs(pooled_share - p_laplace) < abs(observed_share - p_laplace)
text:
  en: |
    From a deck of 32 cards you draw one, note it, put it back and shuffle. Your {{ n }} draws give:

    {{ drawn_cards }}

    The event $E$ is that the card is {{ direction }} {{ bound }}.
  de: |
    Sie ziehen aus einem Spiel mit 32 Karten eine Karte, notieren sie, legen sie zurück und mischen. Ihre
    {{ n }} Züge ergeben:

    {{ drawn_cards }}

    Das Ereignis $E$ lautet: Die Karte ist dem Wert nach {{ direction }} {{ bound }}.
conventions:
  en: The ranks rise in the order 7, 8, 9, 10, jack (J), queen (Q), king (K), ace (A), and each comes in four suits.
  de: Die Werte steigen in der Reihenfolge 7, 8, 9, 10, Bube (J), Dame (Q), König (K), Ass (A); jeden gibt es in vier Farben.
steps:
  n_hits:
    ask:
      en: In how many of the draws did $E$ happen?
      de: Bei wie vielen Zügen ist $E$ eingetreten?
    value: len(hits)
    symbol: H_n
    formula: ""
    working: ""
    explain:
      en: "The hits are: {{ hits }}."
      de: "Die Treffer sind: {{ hits }}."
    mistakes:
      repeats_counted_once:
        value: len(set(hits))
        when: len(set(hits)) < len(hits)
        say:
          en: Check the cards that came up more than once. Every draw counts.
          de: Achten Sie auf Karten, die mehrmals gezogen wurden. Jeder Zug zählt.
  observed_share:
    ask:
      en: What is the relative frequency of $E$ in these draws?
      de: Wie groß ist die relative Häufigkeit von $E$ bei diesen Zügen?
    value: n_hits / n
    symbol: h_n(E)
    mistakes:
      divided_by_deck:
        value: n_hits / 32
        say:
          en: A relative frequency compares the hits with the number of draws, not with the number of cards.
          de: Die relative Häufigkeit vergleicht die Treffer mit der Zahl der Züge, nicht mit der Zahl der Karten.
      probability_for_frequency:
        value: len(event) / 32
        say:
          en: That follows from the deck alone. The relative frequency describes what you observed.
          de: Das folgt allein aus dem Kartenspiel. Die relative Häufigkeit beschreibt, was Sie beobachtet haben.
  p_laplace:
    ask:
      en: What is the probability of $E$?
      de: Wie groß ist die Wahrscheinlichkeit von $E$?
    value: laplace(event, deck(32))
    symbol: p(E)
    formula: '\frac{|E|}{|\Omega|}'
    working: '\frac{ {{ span }} \cdot 4}{32}'
    explain: "{{ card_grid(deck(32), event) }}"
    mistakes:
      frequency_for_probability:
        value: observed_share
        say:
          en: That is what happened in your draws. The probability depends only on the deck, in which all cards are equally likely.
          de: Das ist der Anteil bei Ihren Zügen. Die Wahrscheinlichkeit hängt nur vom Kartenspiel ab, in dem alle Karten gleich wahrscheinlich sind.
      bound_left_out:
        value: (span - 1) / 8
        say:
          en: “At least” and “at most” include the rank that they name.
          de: „Mindestens“ und „höchstens“ schließen den genannten Wert ein.
  pooled_share:
    ask:
      en: >-
        You make {{ n_more }} further draws, and $E$ happens in {{ more_hits }} of them. What is its relative
        frequency over all your draws?
      de: >-
        Sie ziehen noch {{ n_more }}-mal, und dabei tritt $E$ {{ more_hits }}-mal ein. Wie groß ist die relative
        Häufigkeit über alle Züge?
    value: (n_hits + more_hits) / (n + n_more)
    symbol: 'h_{n+m}(E)'
    explain:
      en: |
        As the draws add up, the relative frequency settles near $p(E) = {{ p_laplace }}$. The dots mark your two results.

        {{ curve_plot(history, [history[n - 1], history[-1]], "draws", "relative frequency") }}
      de: |
        Mit wachsender Zahl der Züge pendelt sich die relative Häufigkeit nahe $p(E) = {{ p_laplace }}$ ein. Die Punkte markieren Ihre beiden Ergebnisse.

        {{ curve_plot(history, [history[n - 1], history[-1]], "draws", "relative frequency") }}
    mistakes:
      frequencies_averaged:
        value: (observed_share + more_hits / n_more) / 2
        say:
          en: The mean of the two frequencies gives a short series the same weight as a long one. Put the draws together first.
          de: Im Mittelwert der beiden Häufigkeiten zählt die kurze Serie so viel wie die lange. Fassen Sie zuerst die Züge zusammen.
  convergence_explanation:
    ask:
      en: >-
        A friend sees your first {{ n }} draws and says: “$E$ came up too
        {% if too_often %}often, so it will now be rarer{% else %}rarely, so it will now be more common{% endif %}
        for a while. How else could the relative frequency approach the probability?” Answer in two or three sentences.
      de: >-
        Eine Freundin sieht Ihre ersten {{ n }} Züge und meint: „$E$ kam zu
        {% if too_often %}oft, also wird es jetzt eine Weile seltener{% else %}selten, also wird es jetzt eine Weile häufiger{% endif %}
        eintreten. Wie sonst sollte sich die relative Häufigkeit der Wahrscheinlichkeit nähern?“ Antworten Sie in zwei bis drei Sätzen.
    rubric:
      en: >-
        Half a point for saying that the draws are independent, so the probability stays the same. Half a point for
        saying that the early deviation is not made up for, but weighs less and less among many draws.
      de: >-
        Ein halber Punkt dafür, dass die Züge unabhängig sind und die Wahrscheinlichkeit gleich bleibt. Ein halber
        Punkt dafür, dass die frühe Abweichung nicht ausgeglichen wird, sondern unter vielen Zügen immer weniger wiegt.
    answer:
      en: >-
        Each card is put back, so the probability is the same in every draw, whatever came before. The early
        deviation is not made up for. It is divided by an ever larger number of draws, and so matters less and less.
      de: >-
        Jede Karte wird zurückgelegt, also ist die Wahrscheinlichkeit bei jedem Zug dieselbe, egal was vorher kam. Die
        frühe Abweichung wird nicht ausgeglichen. Sie wird durch eine immer größere Zahl von Zügen geteilt und fällt
        so immer weniger ins Gewicht.
  running_shares:
    ask:
      en: >-
        Write `running_shares(draws, event)`. Both arguments are lists of card names. Return a list with the relative
        frequency of the event after the first draw, after the second, and so on.
      de: >-
        Schreiben Sie `running_shares(draws, event)`. Beide Argumente sind Listen von Kartennamen. Geben Sie eine Liste
        mit der relativen Häufigkeit des Ereignisses nach dem ersten Zug, nach dem zweiten und so weiter zurück.
    solution: drawing_cards.py
    points: 2
    digits: 6
    examples:
      - '(["8♥", "K♣", "9♦", "Q♦"], ["8♥", "Q♦"])'
    cases:
      different cards: (sample(deck(32), randint(6, 12)), sample(deck(32), 16))
      repeated cards: (choices(deck(8), randint(12, 20)), sample(deck(8), 4))
