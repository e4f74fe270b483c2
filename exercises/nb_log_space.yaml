title: {en: Naive Bayes in log space, de: Naive Bayes mit Logarithmen}
topic: naive_bayes
notation: decimals
words:
  sport: {de: Sport}
  business: {de: Wirtschaft}
  culture: {de: Kultur}
  season: {de: Saison}
  record: {de: Rekord}
  prize: {de: Preis}
  audience: {de: Publikum}
  success: {de: Erfolg}
  short documents: {de: kurze Dokumente}
  other bases: {de: andere Basen}
  long documents: {de: lange Dokumente}
  typical scores: {de: übliche Scores}
  very low scores: {de: sehr niedrige Scores}
draw:
  base: choice([2, 10])
  shares: dict(zip(classes, shuffled(choice([[2, 3, 15], [3, 5, 12], [4, 6, 10], [3, 8, 9], [4, 5, 11], [5, 6, 9]]))))
  terms: sample(["season", "record", "prize", "audience", "success"], 2)
  likelihoods: table(terms, classes, [[x / 10000 for x in sample([2, 3, 5, 8, 15, 20, 30, 40, 60, 90], 3)] for w in terms])
  repeats: sample(range(3, 8), 2)
let:
  classes: ["sport", "business", "culture"]
  priors: proportions(shares)
  other_base: 12 - base
  evidence: "{c: repeats[0] * log_likelihood_table[terms[0], c] + repeats[1] * log_likelihood_table[terms[1], c] for c in classes}"
require:
  # Rounding must not be able to change the order.
  - all([high - low > 0.3 for low, high in zip(sorted(article_log_scores.values()), sorted(article_log_scores.values())[1:])])
text:
  en: |
    A multinomial Naive Bayes model sorts articles into three sections. An article contains “{{ terms[0] }}”
    {{ repeats[0] }} times, “{{ terms[1] }}” {{ repeats[1] }} times, and no other word of the vocabulary.

    | $c$ | $p(c)$ | $p({{ terms[0] }} \mid c)$ | $p({{ terms[1] }} \mid c)$ |
    |---|--:|--:|--:|
    {% for c in classes %}
    | {{ c }} | {{ priors[c] }} | {{ likelihoods[terms[0], c] }} | {{ likelihoods[terms[1], c] }} |
    {% endfor %}
  de: |
    Ein multinomiales Naive-Bayes-Modell ordnet Artikel einem von drei Ressorts zu. Ein Artikel enthält {{ repeats[0] }}-mal
    „{{ terms[0] }}“, {{ repeats[1] }}-mal „{{ terms[1] }}“ und sonst kein Wort des Vokabulars.

    | $c$ | $p(c)$ | $p({{ terms[0] }} \mid c)$ | $p({{ terms[1] }} \mid c)$ |
    |---|--:|--:|--:|
    {% for c in classes %}
    | {{ c }} | {{ priors[c] }} | {{ likelihoods[terms[0], c] }} | {{ likelihoods[terms[1], c] }} |
    {% endfor %}
conventions:
  en: Use logarithms to base {{ base }}. A class's score $s(c)$ is the product of $p(c)$ and one factor $p(w \mid c)$ for every token $w$.
  de: Verwenden Sie Logarithmen zur Basis {{ base }}. Der Score $s(c)$ einer Klasse ist das Produkt aus $p(c)$ und je einem Faktor $p(w \mid c)$ für jedes Token $w$.
steps:
  section_log_priors:
    ask:
      en: Compute $\log_{ {{ base }} } p(c)$ for each section.
      de: Berechnen Sie $\log_{ {{ base }} } p(c)$ für jedes Ressort.
    value: "{c: log(priors[c], base) for c in classes}"
    symbol: '\log_{ {{ base }} } p(c)'
    formula: ""
    mistakes:
      natural_log:
        value: "{c: log(priors[c]) for c in classes}"
        credit: 0.5
        say:
          en: You used the natural logarithm. Check which base the exercise asks for.
          de: Sie haben den natürlichen Logarithmus verwendet. Sehen Sie nach, welche Basis verlangt ist.
      wrong_log_base:
        value: "{c: log(priors[c], other_base) for c in classes}"
        credit: 0.5
        say:
          en: You used base {{ other_base }}. Check which base the exercise asks for.
          de: Sie haben die Basis {{ other_base }} verwendet. Sehen Sie nach, welche Basis verlangt ist.
  log_likelihood_table:
    ask:
      en: Compute $\log_{ {{ base }} } p(w \mid c)$ for both words and each section.
      de: Berechnen Sie $\log_{ {{ base }} } p(w \mid c)$ für beide Wörter und jedes Ressort.
    value: table(terms, classes, [[log(p, base) for p in line] for line in likelihoods.cells])
    symbol: '\log_{ {{ base }} } p(w \mid c)'
    formula: '\frac{\ln p(w \mid c)}{\ln {{ base }} }'
    working: ""
    mistakes:
      natural_log:
        value: table(terms, classes, [[log(p) for p in line] for line in likelihoods.cells])
        credit: 0.5
        say:
          en: You used the natural logarithm. Check which base the exercise asks for.
          de: Sie haben den natürlichen Logarithmus verwendet. Sehen Sie nach, welche Basis verlangt ist.
      wrong_log_base:
        value: table(terms, classes, [[log(p, other_base) for p in line] for line in likelihoods.cells])
        credit: 0.5
        say:
          en: You used base {{ other_base }}. Check which base the exercise asks for.
          de: Sie haben die Basis {{ other_base }} verwendet. Sehen Sie nach, welche Basis verlangt ist.
  article_log_scores:
    ask:
      en: From these, compute $\log_{ {{ base }} } s(c)$ for each section.
      de: Berechnen Sie daraus $\log_{ {{ base }} } s(c)$ für jedes Ressort.
    value: >-
      {c: section_log_priors[c] + repeats[0] * log_likelihood_table[terms[0], c] + repeats[1] * log_likelihood_table[terms[1], c]
       for c in classes}
    points: 2
    symbol: '\log s(c)'
    formula: '\log p(c) + \sum_w n_w \log p(w \mid c)'
    explain:
      en: The logarithm turns the product into a sum, and the power $n_w$, the number of times that $w$ occurs, into a factor.
      de: Der Logarithmus macht aus dem Produkt eine Summe und aus dem Exponenten $n_w$, der Häufigkeit von $w$, einen Faktor.
    mistakes:
      prior_forgotten:
        value: evidence
        credit: 0.25
        say:
          en: The prior is missing. It is one of the factors of the score, so it is one of the terms of the sum.
          de: $p(c)$ fehlt. Es ist ein Faktor des Scores und liefert daher einen Summanden.
      repeats_ignored:
        value: "{c: section_log_priors[c] + sum(column(log_likelihood_table, c).values()) for c in classes}"
        say:
          en: You counted each word once. Every token brings a term.
          de: Sie haben jedes Wort nur einmal gezählt. Jedes Token liefert einen Summanden.
      prior_multiplied:
        value: "{c: section_log_priors[c] * evidence[c] for c in classes}"
        say:
          en: You multiplied logarithms. What does the logarithm of a product turn into?
          de: Sie haben Logarithmen multipliziert. Was wird aus dem Logarithmus eines Produkts?
  article_section:
    ask:
      en: Which section does the model predict?
      de: Welches Ressort sagt das Modell vorher?
    value: argmax(article_log_scores)
    options: classes
    symbol: '\hat{c}'
    formula: '\arg\max_c \log s(c)'
    working: ""
    explain:
      en: The logarithm keeps the order of the scores. Of negative numbers, the largest is the one closest to 0.
      de: Der Logarithmus erhält die Reihenfolge der Scores. Von negativen Zahlen ist die am größten, die am nächsten bei 0 liegt.
    mistakes:
      largest_magnitude:
        value: argmin(article_log_scores)
        say:
          en: That section has the lowest log score. Mind the minus signs.
          de: Dieses Ressort hat den kleinsten logarithmierten Score. Achten Sie auf die Vorzeichen.
  document_log_score:
    ask:
      en: >-
        Write `document_log_score(prior, likelihoods, base)`. The list `likelihoods` holds $p(w \mid c)$ for each token
        of a document. Return the logarithm of the score to the given base. It must also work for hundreds of tokens.
      de: >-
        Schreiben Sie `document_log_score(prior, likelihoods, base)`. Die Liste `likelihoods` enthält $p(w \mid c)$ für
        jedes Token eines Dokuments. Geben Sie den Logarithmus des Scores zur angegebenen Basis zurück. Das muss auch
        bei Hunderten von Token funktionieren.
    solution: naive_bayes.py
    points: 1.5
    digits: 6
    examples:
      - (0.5, [0.25, 0.125], 2)
    cases:
      short documents: (uniform(0.1, 0.9), [uniform(0.01, 0.3) for i in range(randint(1, 6))], 2)
      other bases: (uniform(0.1, 0.9), [uniform(0.01, 0.3) for i in range(randint(1, 6))], choice([3, 10]))
      long documents: (uniform(0.1, 0.9), [uniform(0.0001, 0.002, 4) for i in range(10)] * randint(15, 25), 2)
    explain:
      en: Multiplying first fails for long documents, as floats below about $10^{-324}$ become 0.
      de: Erst zu multiplizieren scheitert bei langen Dokumenten, denn Gleitkommazahlen unter etwa $10^{-324}$ werden zu 0.
  best_class:
    ask:
      en: Write `best_class(log_scores)`, which takes a dictionary of log scores and returns the class to predict. There are no ties.
      de: Schreiben Sie `best_class(log_scores)`. Die Funktion bekommt ein Dictionary logarithmierter Scores und gibt die vorherzusagende Klasse zurück. Gleichstände kommen nicht vor.
    solution: naive_bayes.py
    repeats: 8
    examples:
      - '({"spam": -7.5, "ham": -3.2},)'
    cases:
      typical scores: '(dict(zip(shuffled(list("abcde")), [x / 10 for x in sample(range(-900, -10), 5)])),)'
      very low scores: '(dict(zip(shuffled(list("abcde")), [x * 1e7 for x in sample(range(-900, -200), 5)])),)'
    explain:
      en: A loop that starts with a best score of 0 never finds a better one, as log scores are negative. If you write a loop, start it at minus infinity.
      de: Eine Schleife, die mit dem Bestwert 0 beginnt, findet nie einen besseren, denn logarithmierte Scores sind negativ. Beginnen Sie eine Schleife deshalb bei minus unendlich.
