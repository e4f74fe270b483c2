title: {en: Programming a Naive Bayes classifier, de: Einen Naive-Bayes-Klassifikator programmieren}
topic: naive_bayes
notation: decimals
words:
  pos: pos
  neg: neg
  two classes: {de: zwei Klassen}
  three classes: {de: drei Klassen}
  add one: {de: k = 1}
  other k: {de: andere k}
  known words: {de: bekannte Wörter}
  unknown words: {de: unbekannte Wörter}
  long documents: {de: lange Dokumente}
given: [training_reviews, held_out_reviews]
draw:
  sizes: dict(zip(["pos", "neg"], sample(range(5, 9), 2)))
  training_reviews: random_corpus(opinions, sizes, 3, 5, ["film", "plot"])
  held_out_reviews: clear_documents(training_reviews, randint(9, 12), 2, 4, ["popcorn", "sequel"])
let:
  opinions: {"pos": ["great", "funny", "clever", "moving"], "neg": ["boring", "slow", "silly", "loud"]}
  # For the hidden cases, which have three classes.
  subjects: {"sport": ["goal", "team", "coach"], "politics": ["vote", "law", "tax"], "culture": ["film", "book", "song"]}
  priors: class_priors(labels_of(training_reviews))
  likelihoods: likelihood_table(word_counts(training_reviews), 1)
  gold: labels_of(held_out_reviews)
  n_right: len([c for c, right in zip(held_out_predictions, gold) if c == right])
require:
  - 0.6 * len(gold) < n_right < len(gold)
text:
  en: |
    Write a multinomial Naive Bayes classifier, train it on `training_reviews` and evaluate it on
    `held_out_reviews`. A *document* is a list of tokens, and a *corpus* is a list of `(document, class)` pairs. Your
    functions must work for any words and any number of classes.
  de: |
    Schreiben Sie einen multinomialen Naive-Bayes-Klassifikator, trainieren Sie ihn auf `training_reviews` und
    evaluieren Sie ihn auf `held_out_reviews`; beides sind Schlagwörter aus englischen Filmkritiken. Ein *Dokument* ist eine Liste von Token, ein
    *Korpus* eine Liste von Paaren `(Dokument, Klasse)`. Ihre Funktionen müssen für beliebige Wörter und beliebig viele
    Klassen funktionieren.
conventions:
  en: >-
    The vocabulary is the set of all words of the training corpus. Word probabilities are smoothed with add-$k$ over
    this vocabulary, and priors are not smoothed. Unknown words are dropped. No document has two best classes.
  de: >-
    Das Vokabular ist die Menge aller Wörter im Trainingskorpus. Wortwahrscheinlichkeiten werden mit Add-$k$ über dieses
    Vokabular geglättet, $p(c)$ wird nicht geglättet. Unbekannte Wörter werden weggelassen. Bei keinem Dokument liegen
    zwei Klassen gleichauf vorn.
steps:
  train_priors:
    ask:
      en: Write `train_priors(corpus)`, which returns a dictionary with $p(c)$ for each class.
      de: Schreiben Sie `train_priors(corpus)`. Die Funktion gibt ein Dictionary mit $p(c)$ für jede Klasse zurück.
    solution: naive_bayes.py
    digits: 6
    examples:
      - '([(["good", "good"], "pos"), (["bad"], "neg"), (["dull"], "neg")],)'
    cases:
      two classes: '(random_corpus(opinions, dict(zip(opinions, sample(range(1, 6), 2))), 1, 6),)'
      three classes: '(random_corpus(subjects, dict(zip(subjects, sample(range(1, 6), 3))), 1, 6),)'
  train_likelihoods:
    ask:
      en: >-
        Write `train_likelihoods(corpus, k)`. It returns a dictionary that holds, for each class, a dictionary with
        $p(w \mid c)$ for every word of the vocabulary.
      de: >-
        Schreiben Sie `train_likelihoods(corpus, k)`. Die Funktion gibt ein Dictionary zurück, das für jede Klasse ein
        Dictionary mit $p(w \mid c)$ für jedes Wort des Vokabulars enthält.
    solution: naive_bayes.py
    points: 3
    digits: 6
    repeats: 4
    examples:
      - '([(["good", "good", "bad"], "pos"), (["bad", "bad"], "neg")], 1)'
    cases:
      add one: '(random_corpus(opinions, {"pos": 3, "neg": 2}, 2, 6), 1)'
      other k: '(random_corpus(opinions, {"pos": 2, "neg": 3}, 2, 6), choice([0.1, 0.5, 2]))'
      three classes: '(random_corpus(subjects, dict(zip(subjects, shuffled([1, 2, 3]))), 2, 6), 1)'
  classify_documents:
    ask:
      en: >-
        Write `classify_documents(priors, likelihoods, documents)`. It takes the results of the two functions above and
        a list of documents, and returns the list of predicted classes. A document may have hundreds of tokens.
      de: >-
        Schreiben Sie `classify_documents(priors, likelihoods, documents)`. Die Funktion bekommt die Ergebnisse der
        beiden vorigen Funktionen und eine Liste von Dokumenten und gibt die Liste der vorhergesagten Klassen zurück. Ein
        Dokument kann Hunderte von Token haben.
    solution: naive_bayes.py
    points: 3
    repeats: 3
    examples:
      - >-
        ({"pos": 0.4, "neg": 0.6}, {"pos": {"good": 0.8, "bad": 0.2}, "neg": {"good": 0.3, "bad": 0.7}},
         [["good"], ["bad", "good", "plot"]])
    # The one-item loop gives the drawn corpus a name, so that all three arguments come from it.
    cases:
      known words: >-
        [(class_priors(labels_of(corpus)), transpose(likelihood_table(word_counts(corpus), 1)),
          [tokens for tokens, c in clear_documents(corpus, 30, 1, 6)])
         for corpus in [random_corpus(subjects, dict(zip(subjects, shuffled([2, 3, 6]))), 3, 6)]][0]
      unknown words: >-
        [(class_priors(labels_of(corpus)), transpose(likelihood_table(word_counts(corpus), 1)),
          [tokens + ["new", "words"] for tokens, c in clear_documents(corpus, 15, 0, 3)])
         for corpus in [random_corpus(subjects, dict(zip(subjects, shuffled([2, 3, 6]))), 3, 6)]][0]
      long documents: >-
        [(class_priors(labels_of(corpus)), transpose(likelihood_table(word_counts(corpus), 1)),
          [tokens for tokens, c in clear_documents(corpus, 3, 500, 500)])
         for corpus in [random_corpus(subjects, dict(zip(subjects, shuffled([3, 4, 5]))), 3, 6)]][0]
  held_out_predictions:
    ask:
      en: Train on `training_reviews` with $k = 1$. Which classes does your classifier predict for `held_out_reviews`, in order?
      de: Trainieren Sie mit $k = 1$ auf `training_reviews`. Welche Klassen sagt Ihr Klassifikator der Reihe nach für `held_out_reviews` vorher?
    value: "[argmax(multinomial_scores(priors, likelihoods, tokens)) for tokens, c in held_out_reviews]"
    options: list(opinions)
    symbol: '\hat{c}'
    formula: ""
    working: ""
    explain:
      en: >-
        For each review, take the class with the larger $\log p(c) + \sum_i \log p(w_i \mid c)$. For the first, the natural
        logarithms give {{ multinomial_log_scores(priors, likelihoods, held_out_reviews[0][0]) | decimal(4) }}.
      de: >-
        Für jede Kritik gewinnt die Klasse mit dem größeren $\log p(c) + \sum_i \log p(w_i \mid c)$. Bei der ersten ergeben
        die natürlichen Logarithmen {{ multinomial_log_scores(priors, likelihoods, held_out_reviews[0][0]) | decimal(4) }}.
    mistakes:
      gold_for_predicted:
        value: gold
        say:
          en: These are the classes that came with the reviews. The classifier sees only the tokens, and it is not always right.
          de: Das sind die Klassen, die bei den Kritiken stehen. Der Klassifikator sieht nur die Token und liegt nicht immer richtig.
  held_out_accuracy:
    ask:
      en: What share of `held_out_reviews` does it classify correctly (its accuracy)?
      de: Welchen Anteil von `held_out_reviews` klassifiziert er richtig (Accuracy)?
    value: n_right / len(gold)
    symbol: '\text{Accuracy}'
    formula: ""
    working: '\frac{ {{ n_right }} }{ {{ len(gold) }} }'
    mistakes:
      error_rate:
        value: 1 - n_right / len(gold)
        say:
          en: That is the share of the wrong predictions.
          de: Das ist der Anteil der falschen Vorhersagen.
