title: A survey and a deck
draw:
  people: randint(100, 400)
  brown: randint(41, 90)
  late_brown: randint(5, 40)
  size: randint(30, 90)
  aces: randint(3, 12)
text: |
  Of {{ people }} people, {{ brown }} have brown hair, and {{ late_brown }} of those get up late.
  A deck of {{ size }} cards has {{ aces }} aces.
steps:
  p_brown:
    ask: Give $p(\text{brown})$.
    value: brown / people
  p_late_given_brown:
    ask: Give $p(\text{late} \mid \text{brown})$.
    value: late_brown / brown
    mistakes:
      joint: {value: late_brown / people, say: That is the joint probability.}
  p_ace:
    ask: How likely is an ace?
    value: aces / size
  p_two_aces:
    ask: How likely are two aces in two draws without replacement?
    value: p_ace * (aces - 1) / (size - 1)
    mistakes:
      replaced: {value: p_ace ** 2, say: The first card is not put back.}
