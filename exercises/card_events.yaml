title: {en: Events as sets of cards, de: Ereignisse als Mengen von Karten}
topic: cards
words:
  "♣": {en: clubs, de: Kreuz}
  "♠": {en: spades, de: Pik}
  "♥": {en: hearts, de: Herz}
  "♦": {en: diamonds, de: Karo}
  "7": {en: a seven, de: eine Sieben}
  "8": {en: an eight, de: eine Acht}
  "9": {en: a nine, de: eine Neun}
  "10": {en: a ten, de: eine Zehn}
  J: {en: a jack, de: ein Bube}
  Q: {en: a queen, de: eine Dame}
  K: {en: a king, de: ein König}
  A: {en: an ace, de: ein Ass}
  at least: {de: mindestens}
  at most: {de: höchstens}
symbols: {card_deck: '\Omega'}
given: [card_deck]
draw:
  b_suits: sorted(sample(suits_of(card_deck), randint(1, 2)))
  direction: choice(["at least", "at most"])
  span: randint(3, 5)
  # One rank inside B's range and one outside, so that A and B overlap and neither holds the other.
  picked: "{choice(b_ranks), choice([r for r in ranks if r not in b_ranks]), choice(ranks)}"
let:
  card_deck: deck(32)
  ranks: ranks_of(card_deck)
  a_ranks: "[r for r in ranks if r in picked]"
  b_ranks: 'ranks[-span:] if direction == "at least" else ranks[:span]'
  bound: 'b_ranks[0] if direction == "at least" else b_ranks[-1]'
text:
  en: |
    One card is drawn from this well-shuffled deck. Its 32 cards are the sample space $\Omega$.

    {{ card_grid(card_deck) }}

    - Event $A$: the card is {{ a_ranks[:-1] }} or {{ a_ranks[-1] }}.
    - Event $B$: the card is {{ direction }} {{ bound }}, and its suit is
      {{ b_suits[0] }}{% if b_suits[1:] %} or {{ b_suits[1] }}{% endif %}.
  de: |
    Aus diesem gut gemischten Kartenspiel wird eine Karte gezogen. Die 32 Karten bilden den
    Ergebnisraum $\Omega$.

    {{ card_grid(card_deck) }}

    - Ereignis $A$: Die Karte ist {{ a_ranks[:-1] }} oder {{ a_ranks[-1] }}.
    - Ereignis $B$: Die Karte ist dem Wert nach {{ direction }} {{ bound }} und hat die Farbe
      {{ b_suits[0] }}{% if b_suits[1:] %} oder {{ b_suits[1] }}{% endif %}.
conventions:
  en: >-
    The ranks rise in the order 7, 8, 9, 10, jack (J), queen (Q), king (K), ace (A). The suits are
    clubs ♣, spades ♠, hearts ♥ and diamonds ♦. “Or” includes the case that both hold.
  de: >-
    Die Werte steigen in der Reihenfolge 7, 8, 9, 10, Bube (J), Dame (Q), König (K), Ass (A). Die Farben
    sind Kreuz ♣, Pik ♠, Herz ♥ und Karo ♦. „Oder“ schließt ein, dass beides zutrifft.
steps:
  cards_a:
    ask:
      en: Write $A$ as a set of cards.
      de: Schreiben Sie $A$ als Menge von Karten.
    value: with_rank(card_deck, a_ranks)
    symbol: A
    formula: ""
    working: ""
    explain:
      en: |
        $A$ says nothing about the suit, so each of its ranks comes in all four suits.

        {{ card_grid(card_deck, cards_a) }}
      de: |
        $A$ sagt nichts über die Farbe, also kommt jeder genannte Wert in allen vier Farben vor.

        {{ card_grid(card_deck, cards_a) }}
  cards_b:
    ask:
      en: Write $B$ as a set of cards.
      de: Schreiben Sie $B$ als Menge von Karten.
    value: with_suit(with_rank(card_deck, b_ranks), b_suits)
    symbol: B
    formula: ""
    working: ""
    explain:
      en: |
        A card of $B$ meets both conditions, the one on its rank and the one on its suit.

        {{ card_grid(card_deck, cards_b) }}
      de: |
        Eine Karte aus $B$ erfüllt beide Bedingungen: die an den Wert und die an die Farbe.

        {{ card_grid(card_deck, cards_b) }}
    mistakes:
      bound_left_out:
        value: with_suit(with_rank(card_deck, set(b_ranks) - {bound}), b_suits)
        credit: 0.5
        say:
          en: “At least” and “at most” include the rank that they name.
          de: „Mindestens“ und „höchstens“ schließen den genannten Wert ein.
      suit_ignored:
        value: with_rank(card_deck, b_ranks)
        say:
          en: $B$ has two conditions. Your set meets only the one on the rank.
          de: $B$ hat zwei Bedingungen. Ihre Menge beachtet nur die an den Wert.
  cards_both:
    ask:
      en: Which cards make up the event “$A$ and $B$”?
      de: Aus welchen Karten besteht das Ereignis „$A$ und $B$“?
    value: cards_a & cards_b
    symbol: 'A \cap B'
    formula: '\{ \omega \in \Omega \mid \omega \in A \land \omega \in B \}'
    working: ""
    explain: "{{ card_grid(card_deck, cards_both) }}"
    mistakes:
      union_for_intersection:
        value: cards_a | cards_b
        say:
          en: That is the union. For “$A$ and $B$”, one and the same card has to lie in both sets.
          de: Das ist die Vereinigung. Für „$A$ und $B$“ muss ein und dieselbe Karte in beiden Mengen liegen.
  cards_either:
    ask:
      en: Which cards make up the event “$A$ or $B$”?
      de: Aus welchen Karten besteht das Ereignis „$A$ oder $B$“?
    value: cards_a | cards_b
    symbol: 'A \cup B'
    formula: '\{ \omega \in \Omega \mid \omega \in A \lor \omega \in B \}'
    working: ""
    explain: "{{ card_grid(card_deck, cards_either) }}"
    mistakes:
      exclusive_or:
        value: cards_a ^ cards_b
        credit: 0.25
        say:
          en: “$A$ or $B$” also happens when both of them happen.
          de: „$A$ oder $B$“ tritt auch ein, wenn beide Ereignisse eintreten.
      intersection_for_union:
        value: cards_a & cards_b
        say:
          en: That is the intersection. For “$A$ or $B$” it is enough that a card lies in one of the sets.
          de: Das ist der Schnitt. Für „$A$ oder $B$“ genügt es, dass eine Karte in einer der Mengen liegt.
  cards_only_b:
    ask:
      en: Which cards make up $B \cap \overline{A}$, where $\overline{A}$ is the complement of $A$?
      de: Aus welchen Karten besteht $B \cap \overline{A}$? Dabei ist $\overline{A}$ das Gegenereignis zu $A$.
    value: cards_b - cards_a
    symbol: 'B \cap \overline{A}'
    formula: 'B \setminus A'
    working: ""
    explain: "{{ card_grid(card_deck, cards_only_b) }}"
    mistakes:
      wrong_complement:
        value: cards_a - cards_b
        say:
          en: That is $A \cap \overline{B}$. The bar marks the event that must not happen.
          de: Das ist $A \cap \overline{B}$. Der Strich steht über dem Ereignis, das nicht eintreten darf.
  p_either_event:
    ask:
      en: What is the probability of “$A$ or $B$”?
      de: Wie groß ist die Wahrscheinlichkeit von „$A$ oder $B$“?
    value: laplace(cards_either, card_deck)
    symbol: 'p(A \cup B)'
    formula: '\frac{|A \cup B|}{|\Omega|}'
    working: '\frac{ {{ len(cards_either) }} }{32}'
    explain:
      en: >-
        The sum rule gives the same count:
        $|A| + |B| - |A \cap B| = {{ len(cards_a) }} + {{ len(cards_b) }} - {{ len(cards_both) }}$.
      de: >-
        Die Summenregel liefert dieselbe Anzahl:
        $|A| + |B| - |A \cap B| = {{ len(cards_a) }} + {{ len(cards_b) }} - {{ len(cards_both) }}$.
    mistakes:
      overlap_counted_twice:
        value: (len(cards_a) + len(cards_b)) / 32
        say:
          en: Adding $p(A)$ and $p(B)$ counts the cards that lie in both events twice.
          de: Wenn Sie $p(A)$ und $p(B)$ addieren, zählen Sie die Karten doppelt, die in beiden Ereignissen liegen.
  p_neither_event:
    ask:
      en: What is the probability that neither $A$ nor $B$ happens?
      de: Mit welcher Wahrscheinlichkeit tritt weder $A$ noch $B$ ein?
    value: 1 - p_either_event
    symbol: 'p(\overline{A \cup B})'
    mistakes:
      not_both_for_neither:
        value: 1 - len(cards_both) / 32
        say:
          en: That is the probability of “not both”, which still allows one of the two. Of which event is “neither” the complement?
          de: Das ist die Wahrscheinlichkeit für „nicht beide“; eines darf dabei noch eintreten. Wozu ist „weder noch“ das Gegenereignis?
