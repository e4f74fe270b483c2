title: {en: Certain and impossible events, de: Sichere und unmögliche Ereignisse}
topic: cards
words:
  "♣": {en: a club, de: eine Kreuzkarte}
  "♠": {en: a spade, de: eine Pikkarte}
  "♥": {en: a heart, de: eine Herzkarte}
  "♦": {en: a diamond, de: eine Karokarte}
  "7": {en: a seven, de: eine Sieben}
  "8": {en: an eight, de: eine Acht}
  "9": {en: a nine, de: eine Neun}
  "10": {en: a ten, de: eine Zehn}
  J: {en: a jack, de: ein Bube}
  Q: {en: a queen, de: eine Dame}
  K: {en: a king, de: ein König}
  A: {en: an ace, de: ein Ass}
draw:
  # The hand lacks the first suit and the first rank, which makes one event certain and one impossible.
  suits: shuffled(suits_of(deck(32)))
  ranks: sample(ranks_of(deck(32)), 6)
  hand: set(sample(with_suit(with_rank(deck(32), ranks[1:]), suits[1:]), randint(9, 13)))
  claims: >-
    shuffled([
      *choice([[("is", suits[0]), ("not", ranks[0])], [("not", suits[0]), ("is", ranks[0])]]),
      ("is", suits[1]),
      ("not", ranks[1])])
let:
  names: ["E1", "E2", "E3", "E4"]
  matching: "{x: {c for c in hand if x in [c.rank, c.suit]} for verb, x in claims}"
  events: '{name: matching[x] if verb == "is" else hand - matching[x] for name, (verb, x) in zip(names, claims)}'
  of_suit: names[claims.index(("is", suits[1]))]
  not_of_rank: names[claims.index(("not", ranks[1]))]
  in_order: sorted([of_suit, not_of_rank])
require:
  - len(matching[suits[1]] & matching[ranks[1]]) == 1
text:
  en: |
    You draw one card at random from this hand.

    {{ card_grid(hand) }}

    {% for verb, x in claims %}
    - {{ names[loop.index0] }}: the card is {% if verb == "not" %}anything but {% endif %}{{ x }}.
    {% endfor %}
  de: |
    Sie ziehen zufällig eine dieser Karten.

    {{ card_grid(hand) }}

    {% for verb, x in claims %}
    - {{ names[loop.index0] }}: Die Karte ist {% if verb == "not" %}etwas anderes als {% endif %}{{ x }}.
    {% endfor %}
conventions:
  en: J is a jack, Q a queen, K a king and A an ace. The suits are clubs ♣, spades ♠, hearts ♥ and diamonds ♦.
  de: J steht für Bube, Q für Dame, K für König und A für Ass. Die Farben sind Kreuz ♣, Pik ♠, Herz ♥ und Karo ♦.
steps:
  n_outcomes:
    ask:
      en: How many outcomes does the sample space $\Omega$ have?
      de: Wie viele Ergebnisse hat der Ergebnisraum $\Omega$?
    value: len(hand)
    symbol: '|\Omega|'
    formula: ""
    working: ""
    mistakes:
      full_deck:
        value: 32
        say:
          en: The sample space holds only what can happen in this experiment, and you do not draw from a full deck.
          de: Der Ergebnisraum enthält nur, was in diesem Experiment passieren kann, und Sie ziehen nicht aus einem vollständigen Kartenspiel.
  event_probabilities:
    ask:
      en: Give the probability of each of the four events.
      de: Geben Sie die Wahrscheinlichkeit jedes der vier Ereignisse an.
    value: "{name: len(events[name]) / n_outcomes for name in names}"
    points: 2
    symbol: p(E)
    formula: '\frac{|E|}{|\Omega|}'
    mistakes:
      full_deck:
        value: '{name: (1 / 4 if x in suits else 1 / 8) if verb == "is" else (3 / 4 if x in suits else 7 / 8) for name, (verb, x) in zip(names, claims)}'
        say:
          en: These would be the probabilities in a full deck. Count the cards of this hand.
          de: Das wären die Wahrscheinlichkeiten in einem vollständigen Kartenspiel. Zählen Sie nur die gezeigten Karten.
  certain_event:
    ask:
      en: Which of the events is certain?
      de: Welches der Ereignisse ist sicher?
    value: argmax(event_probabilities)
    options: names
    points: 0.5
    symbol: '\Omega'
    formula: ""
    working: ""
    explain:
      en: The certain event holds every outcome, so its probability is 1.
      de: Das sichere Ereignis enthält jedes Ergebnis und hat daher die Wahrscheinlichkeit 1.
  impossible_event:
    ask:
      en: Which is impossible?
      de: Welches ist unmöglich?
    value: argmin(event_probabilities)
    options: names
    points: 0.5
    symbol: '\emptyset'
    formula: ""
    working: ""
    explain:
      en: The impossible event is the empty set, with probability 0.
      de: Das unmögliche Ereignis ist die leere Menge und hat die Wahrscheinlichkeit 0.
  cards_not_in_both:
    ask:
      en: For which cards does at least one of {{ in_order[0] }} and {{ in_order[1] }} fail to happen?
      de: Bei welchen Karten tritt mindestens eines der Ereignisse {{ in_order[0] }} und {{ in_order[1] }} nicht ein?
    value: hand - (events[of_suit] & events[not_of_rank])
    symbol: '\overline{ {{ in_order[0] }} \cap {{ in_order[1] }} }'
    formula: '\overline{ {{ in_order[0] }} } \cup \overline{ {{ in_order[1] }} }'
    working: ""
    explain:
      en: |
        This is the complement of “both happen”: take away the cards that lie in both events.

        {{ card_grid(hand, cards_not_in_both) }}
      de: |
        Gesucht ist das Gegenereignis zu „beide treten ein“: Nehmen Sie die Karten weg, die in beiden Ereignissen liegen.

        {{ card_grid(hand, cards_not_in_both) }}
    mistakes:
      both_fail:
        value: hand - (events[of_suit] | events[not_of_rank])
        when: len(matching[ranks[1]]) > 1
        say:
          en: For your cards both events fail. It is enough that one of them does.
          de: Bei Ihren Karten tritt keines der beiden Ereignisse ein. Es genügt, dass eines ausbleibt.
      complement_forgotten:
        value: events[of_suit] & events[not_of_rank]
        say:
          en: For these cards both events happen. The question asks for the opposite.
          de: Bei diesen Karten treten beide Ereignisse ein. Gefragt ist nach dem Gegenteil.
