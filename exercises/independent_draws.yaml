title: {en: Drawing with replacement, de: Ziehen mit Zurücklegen}
topic: cards
words:
  "7": {en: a seven, de: eine Sieben}
  "8": {en: an eight, de: eine Acht}
  "9": {en: a nine, de: eine Neun}
  "10": {en: a ten, de: eine Zehn}
  J: {en: a jack, de: ein Bube}
  Q: {en: a queen, de: eine Dame}
  K: {en: a king, de: ein König}
  A: {en: an ace, de: ein Ass}
draw:
  lucky: sorted(sample(deck(32), choice([3, 5, 6, 7])))
  picked: set(sample(ranks_of(deck(32)), randint(1, 3)))
  n: randint(3, 4)
let:
  ranks: "[r for r in ranks_of(deck(32)) if r in picked]"
text:
  en: |
    You draw from a deck of 32 cards several times. After each draw you put the card back and shuffle.

    - Event $A$: the card is {{ lucky[:-1] }} or {{ lucky[-1] }}.
    - Event $B$: the card is {% if ranks[1:] %}{{ ranks[:-1] }} or {% endif %}{{ ranks[-1] }}.
  de: |
    Sie ziehen mehrmals aus einem Spiel mit 32 Karten. Nach jedem Zug legen Sie die Karte zurück und mischen.

    - Ereignis $A$: Die Karte ist {{ lucky[:-1] }} oder {{ lucky[-1] }}.
    - Ereignis $B$: Die Karte ist {% if ranks[1:] %}{{ ranks[:-1] }} oder {% endif %}{{ ranks[-1] }}.
conventions:
  en: The deck has the ranks 7, 8, 9, 10, J, Q, K, A in four suits. $A_i$ means that $A$ happens in draw $i$.
  de: Das Spiel hat die Werte 7, 8, 9, 10, J, Q, K, A in vier Farben. $A_i$ bedeutet, dass $A$ in Zug $i$ eintritt.
steps:
  p_named_card:
    ask:
      en: What is the probability of $A$ in a single draw?
      de: Wie groß ist die Wahrscheinlichkeit von $A$ bei einem einzelnen Zug?
    value: laplace(lucky, deck(32))
    points: 0.5
    symbol: p(A)
    formula: '\frac{|A|}{|\Omega|}'
    working: '\frac{ {{ len(lucky) }} }{32}'
  p_named_rank:
    ask:
      en: What is the probability of $B$ in a single draw?
      de: Wie groß ist die Wahrscheinlichkeit von $B$ bei einem einzelnen Zug?
    value: laplace(with_rank(deck(32), ranks), deck(32))
    points: 0.5
    symbol: p(B)
    formula: '\frac{|B|}{|\Omega|}'
    working: '\frac{ {{ len(ranks) }} \cdot 4}{32}'
    mistakes:
      suits_forgotten:
        value: len(ranks) / 32
        say:
          en: A rank is not a single card. It comes in every suit.
          de: Ein Wert ist nicht nur eine Karte. Es gibt ihn in jeder Farbe.
  p_a_then_b:
    ask:
      en: You draw twice. What is the probability that $A$ happens in the first draw and $B$ in the second?
      de: Sie ziehen zweimal. Mit welcher Wahrscheinlichkeit tritt im ersten Zug $A$ ein und im zweiten $B$?
    value: p_named_card * p_named_rank
    symbol: p(A_1, B_2)
    explain:
      en: The deck is the same before each draw, so the draws are independent and their probabilities multiply.
      de: Vor jedem Zug ist das Kartenspiel dasselbe. Die Züge sind also unabhängig, und ihre Wahrscheinlichkeiten werden multipliziert.
    mistakes:
      added:
        value: p_named_card + p_named_rank
        say:
          en: You added. Asking for a second event on top of the first can only make the probability smaller.
          de: Sie haben addiert. Wenn zum ersten Ereignis noch ein zweites kommen muss, kann die Wahrscheinlichkeit nur kleiner werden.
      denominators_added:
        value: len(lucky) * 4 * len(ranks) / 64
        say:
          en: It looks as if you added the denominators. Each of the 32 first cards can be followed by each of 32 second cards.
          de: Anscheinend haben Sie die Nenner addiert. Auf jede der 32 ersten Karten kann jede von 32 zweiten Karten folgen.
      card_not_put_back:
        value: p_named_card * 4 * len(ranks) / 31
        say:
          en: The first card is put back, so the deck is complete again.
          de: Die erste Karte wird zurückgelegt, das Spiel ist also wieder vollständig.
  p_b_exactly_once:
    ask:
      en: What is the probability that $B$ happens in exactly one of two draws?
      de: Mit welcher Wahrscheinlichkeit tritt $B$ in genau einem von zwei Zügen ein?
    value: 2 * p_named_rank * (1 - p_named_rank)
    symbol: 'p(B_1, \overline{B}_2) + p(\overline{B}_1, B_2)'
    explain:
      en: The hit comes either first or second. These two cases exclude each other and are equally likely.
      de: Der Treffer kommt entweder im ersten oder im zweiten Zug. Die beiden Fälle schließen einander aus und sind gleich wahrscheinlich.
    mistakes:
      one_order_only:
        value: p_named_rank * (1 - p_named_rank)
        credit: 0.5
        say:
          en: That covers one order only. The hit can come in either draw.
          de: Das erfasst nur eine Reihenfolge. Der Treffer kann in jedem der beiden Züge kommen.
      at_least_once:
        value: 1 - (1 - p_named_rank) ** 2
        say:
          en: That is “at least once”, which includes two hits.
          de: Das ist „mindestens einmal“ und schließt zwei Treffer ein.
  p_a_never:
    ask:
      en: You draw {{ n }} times. What is the probability that $A$ never happens?
      de: Sie ziehen {{ n }}-mal. Mit welcher Wahrscheinlichkeit tritt $A$ nie ein?
    value: (1 - p_named_card) ** n
    symbol: 'p(\overline{A}_1, \dots, \overline{A}_n)'
    mistakes:
      not_always_for_never:
        value: 1 - p_named_card ** n
        say:
          en: That is “not every time”. For “never”, the complement of $A$ has to happen in each draw.
          de: Das ist „nicht jedes Mal“. Für „nie“ muss in jedem Zug das Gegenereignis zu $A$ eintreten.
  p_a_at_least_once:
    ask:
      en: What is the probability that $A$ happens at least once in these {{ n }} draws?
      de: Mit welcher Wahrscheinlichkeit tritt $A$ in diesen {{ n }} Zügen mindestens einmal ein?
    value: 1 - p_a_never
    symbol: 'p(A_1 \cup \dots \cup A_n)'
    mistakes:
      overlap_counted_twice:
        value: n * p_named_card
        say:
          en: Adding $p(A)$ once for each draw counts the series with several hits more than once. Think of the complement.
          de: Wenn Sie $p(A)$ für jeden Zug addieren, zählen Sie Serien mit mehreren Treffern mehrfach. Denken Sie an das Gegenereignis.
