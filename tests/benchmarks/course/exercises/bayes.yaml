title: Naive Bayes
draw:
  mails: randint(60, 200)
  spam: randint(10, 50)
  tokens: randint(100, 900)
  hits: randint(2, 30)
  types: randint(20, 80)
text: |
  Of {{ mails }} mails, {{ spam }} are spam. They have {{ tokens }} tokens, and {{ hits }} of these are *win*.
  The vocabulary has {{ types }} words.
steps:
  prior:
    ask: Give $p(\text{spam})$.
    value: spam / mails
  likelihood:
    ask: Give $p(\text{win} \mid \text{spam})$.
    value: hits / tokens
  smoothed:
    ask: Give it with add-1 smoothing.
    value: (hits + 1) / (tokens + types)
    mistakes:
      numerator_only: {value: (hits + 1) / tokens, say: The denominator grows too.}
  nb_predict:
    ask: Define `nb_predict(priors, likelihoods, words)`, which returns the class with the highest score.
    solution: reference.py
    examples:
      - "({'+': 0.4, '-': 0.6}, {'+': {'fun': 0.3}, '-': {'fun': 0.1}}, ['fun'])"
    cases:
      typical: >
        ({'+': 0.43, '-': 0.57},
         {'+': {'fun': uniform(0.1, 0.4), 'dull': 0.1}, '-': {'fun': 0.1, 'dull': uniform(0.1, 0.4)}},
         choices(['fun', 'dull'], 3))
