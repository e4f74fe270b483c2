title: Scoring a classifier
draw:
  tp: randint(5, 60)
  fp: randint(1, 40)
  fn: randint(1, 40)
text: On the test set, TP = {{ tp }}, FP = {{ fp }} and FN = {{ fn }}.
steps:
  precision:
    ask: Give the precision.
    value: tp / (tp + fp)
    mistakes:
      recall_instead: {value: tp / (tp + fn), say: That is the recall.}
  recall:
    ask: Give the recall.
    value: tp / (tp + fn)
  f1:
    ask: Give $F_1$.
    value: 2 * precision * recall / (precision + recall)
  f1_score:
    ask: Define `f1_score(tp, fp, fn)`; without true positives the score is 0.
    solution: reference.py
    examples:
      - (8, 4, 2)
    cases:
      typical: (randint(1, 50), randint(0, 50), randint(0, 50))
      nothing predicted: (0, 0, randint(0, 9))
