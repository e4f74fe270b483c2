title: {en: Simulating and constructing events, de: Ereignisse simulieren und konstruieren}
topic: probability
notation: decimals
draw:
  blocks: randint(3, 9)
  block_size: randint(4, 12)
  winning_blocks: randint(1, blocks - 1)
  pulls: randint(3, 14)
let:
  tickets: blocks * block_size
  winners: winning_blocks * block_size
  all_tickets: set(range(1, tickets + 1))
  p_all_differ: prod((tickets - i) / tickets for i in range(pulls))
require:
  - 0.1 < p_all_differ < 0.9
text:
  en: A hat holds tickets with the numbers 1 to {{ tickets }}. Each is drawn with the same probability.
  de: In einem Hut liegen Lose mit den Nummern 1 bis {{ tickets }}. Jedes wird mit gleicher Wahrscheinlichkeit gezogen.
steps:
  p_repeat:
    ask:
      en: You draw {{ pulls }} times with replacement. Estimate by simulation how likely it is that some number comes up more than once. Take at least 100,000 runs.
      de: Sie ziehen {{ pulls }}-mal mit Zurücklegen. Schätzen Sie per Simulation, wie wahrscheinlich eine Nummer mehrmals vorkommt. Nehmen Sie mindestens 100 000 Durchläufe.
    value: 1 - p_all_differ
    tolerance: 0.01
    symbol: {en: 'p(\text{repeat})', de: 'p(\text{Wiederholung})'}
    formula: 1 - \prod_{i=0}^{k-1} \frac{n - i}{n}
    working: 1 - \prod_{i=0}^{ {{ pulls - 1 }} } \frac{ {{ tickets }} - i}{ {{ tickets }} }
    explain:
      en: The product is the probability that $k$ draws from $n$ tickets all differ.
      de: Das Produkt ist die Wahrscheinlichkeit, dass $k$ Züge aus $n$ Losen alle verschieden sind.
  independent_tickets:
    ask:
      en: You draw once, and the numbers 1 to {{ winners }} win. Give a set of numbers, neither empty nor all of them, such that drawing one of them is independent of winning.
      de: Sie ziehen einmal, und die Nummern 1 bis {{ winners }} gewinnen. Nennen Sie eine Menge von Nummern, weder leer noch alle, sodass das Ziehen einer davon unabhängig vom Gewinnen ist.
    value: '{block_size * i for i in range(1, blocks + 1)}'
    accept: 0 < len(answer) < tickets and answer <= all_tickets and sum(n <= winners for n in answer) / len(answer) == winners / tickets
    points: 2
    explain:
      en: Any set will do in which the winners have the same share as in the hat, ${{ (winners / tickets) | fraction }}$.
      de: Jede Menge passt, in der die Gewinne denselben Anteil haben wie im Hut, ${{ (winners / tickets) | fraction }}$.
