title: {en: Multinomial Naive Bayes by hand, de: Multinomiales Naive Bayes von Hand}
topic: naive_bayes
words:
  positive: {de: positiv}
  negative: {de: negativ}
  great: {de: toll}
  funny: {de: lustig}
  moving: {de: bewegend}
  clever: {de: klug}
  boring: {de: langweilig}
  slow: {de: zäh}
  silly: {de: albern}
  loud: {de: laut}
  film: {de: Film}
draw:
  sizes: dict(zip(classes, sample([2, 3, 4], 2)))
  corpus: 'random_corpus({c: sample(typical[c], 3) for c in classes}, sizes, 2, 5, ["film"])'
  used: sample(vocabulary(corpus), 3)
  review: shuffled([*used, choice(used)])
let:
  classes: ["positive", "negative"]
  typical: {"positive": ["great", "funny", "moving", "clever"], "negative": ["boring", "slow", "silly", "loud"]}
  kinds: clipped(review)
  seen: word_counts(corpus, kinds, classes)
  size: len(review_vocabulary)
  all_counts: word_counts(corpus)
require:
  # Rounding must not be able to change the winner.
  - max(review_scores.values()) > 1.1 * min(review_scores.values())
text:
  en: |
    These film reviews, cut down to their content words, are the training data of a multinomial Naive Bayes
    classifier.

    | Review | Class |
    |---|---|
    {% for tokens, c in corpus %}
    | {% for w in tokens %}{{ w }} {% endfor %}| {{ c }} |
    {% endfor %}

    A new review reads “{{ review[0] }} {{ review[1] }} {{ review[2] }} {{ review[3] }}”.
  de: |
    Diese auf ihre Inhaltswörter gekürzten Filmkritiken sind die Trainingsdaten eines multinomialen
    Naive-Bayes-Klassifikators.

    | Kritik | Klasse |
    |---|---|
    {% for tokens, c in corpus %}
    | {% for w in tokens %}{{ w }} {% endfor %}| {{ c }} |
    {% endfor %}

    Eine neue Kritik lautet „{{ review[0] }} {{ review[1] }} {{ review[2] }} {{ review[3] }}“.
conventions:
  en: >-
    Every occurrence of a word (token) counts. Smooth the word probabilities by adding 1 to the count of each
    word of the vocabulary; do not smooth the priors. A class's score is $p(c)$ times the probability of the tokens.
  de: >-
    Jedes Vorkommen eines Wortes (Token) zählt. Glätten Sie die Wortwahrscheinlichkeiten, indem Sie die Anzahl jedes
    Wortes im Vokabular um 1 erhöhen; $p(c)$ wird nicht geglättet. Der Score einer Klasse ist $p(c)$ mal die
    Wahrscheinlichkeit der Token.
steps:
  review_vocabulary:
    ask:
      en: Give the vocabulary $V$ as a set.
      de: Geben Sie das Vokabular $V$ als Menge an.
    value: vocabulary(corpus)
    symbol: V
    formula: ""
    working: ""
    explain:
      en: $V$ holds each word of the training data once, whichever class it comes from. So $|V| = {{ size }}$.
      de: Jedes Wort der Trainingsdaten steht einmal darin, gleich aus welcher Klasse es stammt. Also ist $|V| = {{ size }}$.
  review_tokens:
    ask:
      en: How many tokens $T_c$ does each class have?
      de: Wie viele Token $T_c$ hat jede Klasse?
    value: "{c: sum([len(tokens) for tokens, label in corpus if label == c]) for c in classes}"
    symbol: T_c
    formula: ""
    mistakes:
      types_for_tokens:
        value: "{c: len([w for w in all_counts.rows if all_counts[w, c] > 0]) for c in classes}"
        say:
          en: You counted different words (types). Every occurrence of a word is a token.
          de: Sie haben die verschiedenen Wörter (Types) gezählt. Jedes Vorkommen eines Wortes ist ein Token.
  review_priors:
    ask:
      en: Estimate the prior $p(c)$ of each class.
      de: Schätzen Sie die A-priori-Wahrscheinlichkeit $p(c)$ jeder Klasse.
    value: "{c: sizes[c] / len(corpus) for c in classes}"
    symbol: p(c)
    formula: '\frac{N_c}{N}'
    explain:
      en: $N_c$ is the number of reviews in the class, and $N$ that of all reviews.
      de: $N_c$ ist die Zahl der Kritiken in der Klasse, $N$ die Zahl aller Kritiken.
    mistakes:
      prior_from_tokens:
        value: proportions(review_tokens)
        say:
          en: You used the token counts. The prior is the probability that a *review* has the class, however long it is.
          de: Sie haben die Zahl der Token verwendet. $p(c)$ ist die Wahrscheinlichkeit, dass eine *Kritik* zur Klasse gehört, egal wie lang sie ist.
  review_likelihoods:
    ask:
      en: Estimate $p(w \mid c)$ for the three different words of the new review.
      de: Schätzen Sie $p(w \mid c)$ für die drei verschiedenen Wörter der neuen Kritik.
    value: add_k_table(seen, review_tokens, size, 1)
    points: 2
    symbol: 'p(w \mid c)'
    formula: {en: '\frac{\text{count}(w, c) + 1}{T_c + |V|}', de: '\frac{\text{Anzahl}(w, c) + 1}{T_c + |V|}'}
    working: >-
      \begin{pmatrix} {% for w in kinds %} {% for c in classes %}
      \frac{ {{ seen[w, c] }} + 1}{ {{ review_tokens[c] }} + {{ size }} }
      {% if not loop.last %} & {% endif %} {% endfor %} {% if not loop.last %} \\ {% endif %} {% endfor %} \end{pmatrix}
    mistakes:
      v_left_out:
        value: add_k_table(seen, review_tokens, 0, 1)
        say:
          en: Adding 1 for every word of the vocabulary also enlarges the class's total.
          de: Wenn jedes Wort des Vokabulars 1 dazubekommt, wächst auch die Summe der Klasse.
      one_added_once:
        value: lecture_rule_table(seen, review_tokens)
        say:
          en: You added 1 to the total only once, but every word of the vocabulary has gained 1.
          de: Sie haben die Summe nur um 1 erhöht, aber jedes Wort des Vokabulars hat 1 dazubekommen.
      v_per_class:
        value: "add_k_table(seen, {c: review_tokens[c] + len([w for w in all_counts.rows if all_counts[w, c] > 0]) for c in classes}, 0, 1)"
        credit: 0.5
        say:
          en: You gave each class a vocabulary of its own. $V$ is the same for both.
          de: Sie haben jeder Klasse ein eigenes Vokabular gegeben. $V$ ist für beide dasselbe.
      one_denominator_for_both:
        value: 'add_k_table(seen, {c: review_tokens["positive"] for c in classes}, size, 1)'
        credit: 0.5
        say:
          en: You used one class's denominator for both. The classes share $|V|$, but not their number of tokens.
          de: Sie haben den Nenner einer Klasse für beide verwendet. Gemeinsam ist den Klassen $|V|$, nicht aber die Zahl der Token.
  review_scores:
    ask:
      en: Compute the score of each class for the new review.
      de: Berechnen Sie für die neue Kritik den Score jeder Klasse.
    value: "{c: review_priors[c] * prod([review_likelihoods[w, c] for w in review]) for c in classes}"
    points: 2
    symbol: s(c)
    formula: 'p(c) \prod_{i=1}^{4} p(w_i \mid c)'
    mistakes:
      prior_forgotten:
        value: "multinomial_scores({c: 1 for c in classes}, review_likelihoods, review)"
        credit: 0.25
        say:
          en: The prior is missing. The two classes are not equally common.
          de: Der Faktor $p(c)$ fehlt. Die beiden Klassen sind nicht gleich häufig.
      repeat_ignored:
        value: multinomial_scores(review_priors, review_likelihoods, kinds)
        credit: 0.25
        say:
          en: One word occurs twice in the review. In the multinomial model each token brings a factor.
          de: Ein Wort kommt in der Kritik zweimal vor. Im multinomialen Modell liefert jedes Token einen Faktor.
  review_class:
    ask:
      en: Which class does the classifier predict?
      de: Welche Klasse sagt der Klassifikator vorher?
    value: argmax(review_scores)
    options: classes
    symbol: '\hat{c}'
    formula: '\arg\max_c s(c)'
    working: ""
