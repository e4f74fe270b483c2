title: {en: "Naive Bayes: predicting a class", de: "Naive Bayes: eine Klasse vorhersagen"}
topic: naive_bayes
words:
  news: {de: Nachricht}
  blog: {de: Blog}
  story: {de: Erzählung}
  short: {de: kurz}
  medium: {de: mittel}
  long: {de: lang}
  past: {de: Präteritum}
  present: {de: Präsens}
  sentences: {de: Satzlänge}
  tense: {de: Tempus}
draw:
  sizes: dict(zip(genres, sample([10, 12, 15, 16, 20, 24, 25, 30], 3)))
  by_length: random_count_table(["short", "medium", "long"], sizes, 2)
  by_tense: random_count_table(["past", "present"], sizes, 2)
  observed: "[choice(by_length.rows), choice(by_tense.rows)]"
let:
  genres: ["news", "blog", "story"]
  n: sum(sizes.values())
  tables: "[likelihood_table(by_length), likelihood_table(by_tense)]"
require:
  # Rounding must not be able to change the winner.
  - max(genre_scores.values()) > 1.1 * sorted(genre_scores.values())[1]
text:
  en: |
    A Naive Bayes classifier assigns a genre to a text by two features: the length of its sentences and its
    main tense. Counting the {{ n }} training texts gave one table for each feature.

    {{ table(by_length.rows, genres, by_length.cells, "sentences") }}

    {{ table(by_tense.rows, genres, by_tense.cells, "tense") }}

    A new text has the features $f_1 = {{ observed[0] }}$ and $f_2 = {{ observed[1] }}$.
  de: |
    Ein Naive-Bayes-Klassifikator bestimmt die Textsorte anhand von zwei Merkmalen: der Satzlänge und dem
    vorherrschenden Tempus. Das Auszählen der {{ n }} Trainingstexte ergab für jedes Merkmal eine Tabelle.

    {{ table(by_length.rows, genres, by_length.cells, "sentences") }}

    {{ table(by_tense.rows, genres, by_tense.cells, "tense") }}

    Ein neuer Text hat die Merkmale $f_1 = {{ observed[0] }}$ und $f_2 = {{ observed[1] }}$.
conventions:
  en: >-
    The features are assumed to be independent given the class. Do not smooth. A class's score $s(c)$ is the
    numerator of Bayes' rule, $p(c, f_1, f_2)$.
  de: >-
    Die Merkmale gelten als unabhängig, wenn die Klasse gegeben ist. Glätten Sie nicht. Der Score $s(c)$ einer
    Klasse ist der Zähler im Satz von Bayes, $p(c, f_1, f_2)$.
steps:
  genre_priors:
    ask:
      en: Estimate the prior $p(c)$ of each genre.
      de: Schätzen Sie die A-priori-Wahrscheinlichkeit $p(c)$ jeder Textsorte.
    value: "{c: sizes[c] / n for c in genres}"
    symbol: p(c)
    formula: '\frac{N_c}{N}'
    explain:
      en: The class sizes $N_c$ are the column sums of either table.
      de: Die Klassengrößen $N_c$ sind in beiden Tabellen die Spaltensummen.
    mistakes:
      uniform_prior:
        value: "{c: 1 / 3 for c in genres}"
        say:
          en: The genres are not equally common. Each training text appears once in each table, in its genre's column.
          de: Die Textsorten sind nicht gleich häufig. Jeder Trainingstext steht in jeder Tabelle einmal, in der Spalte seiner Textsorte.
  genre_likelihoods:
    ask:
      en: Give the likelihoods $p(f_i \mid c)$ of the new text's two feature values for each genre.
      de: Geben Sie für die beiden Merkmalswerte des neuen Textes und jede Textsorte $p(f_i \mid c)$ an.
    value: table(observed, genres, [[t[f, c] for c in genres] for t, f in zip(tables, observed)])
    points: 2
    symbol: 'p(f_i \mid c)'
    formula: {en: '\frac{\text{count}(f_i, c)}{N_c}', de: '\frac{\text{Anzahl}(f_i, c)}{N_c}'}
    working: >-
      \begin{pmatrix} {% for t, f in [(by_length, observed[0]), (by_tense, observed[1])] %} {% for c in genres %}
      \frac{ {{ t[f, c] }} }{ {{ sizes[c] }} }
      {% if not loop.last %} & {% endif %} {% endfor %} {% if not loop.last %} \\ {% endif %} {% endfor %} \end{pmatrix}
    mistakes:
      row_for_column_sums:
        value: table(observed, genres, [[conditional(t, c, f) for c in genres] for t, f in zip([by_length, by_tense], observed)])
        say:
          en: You divided by the row sums, which gives $p(c \mid f_i)$. The condition is the class.
          de: Sie haben durch die Zeilensummen geteilt und so $p(c \mid f_i)$ erhalten. Die Bedingung ist aber die Klasse.
      joint_for_conditional:
        value: table(observed, genres, [[joint(t, c, f) for c in genres] for t, f in zip([by_length, by_tense], observed)])
        say:
          en: Dividing by the number of all texts gives $p(f_i, c)$. Given a genre, only its own texts count.
          de: Wenn Sie durch die Zahl aller Texte teilen, erhalten Sie $p(f_i, c)$. Ist die Textsorte gegeben, zählen nur ihre eigenen Texte.
  genre_scores:
    ask:
      en: Compute the score of each genre for the new text.
      de: Berechnen Sie für den neuen Text den Score jeder Textsorte.
    value: "{c: genre_priors[c] * prod(column(genre_likelihoods, c).values()) for c in genres}"
    points: 2
    symbol: s(c)
    formula: 'p(c) \cdot p(f_1 \mid c) \cdot p(f_2 \mid c)'
    mistakes:
      prior_forgotten:
        value: "{c: prod(column(genre_likelihoods, c).values()) for c in genres}"
        credit: 0.25
        say:
          en: These are only the products of the likelihoods. How common each genre is matters too.
          de: Das sind nur die Produkte der $p(f_i \mid c)$. Es kommt auch darauf an, wie häufig jede Textsorte ist.
      likelihoods_added:
        value: "{c: genre_priors[c] * sum(column(genre_likelihoods, c).values()) for c in genres}"
        say:
          en: You added the likelihoods. The text has both features at once, and they are independent given the class.
          de: Sie haben die $p(f_i \mid c)$ addiert. Der Text hat beide Merkmale zugleich, und bei gegebener Klasse sind sie unabhängig.
  predicted_genre:
    ask:
      en: Which genre does the classifier predict?
      de: Welche Textsorte sagt der Klassifikator vorher?
    value: argmax(genre_scores)
    options: genres
    symbol: '\hat{c}'
    formula: '\arg\max_c s(c)'
    working: ""
  p_predicted_genre:
    ask:
      en: What probability $p(\hat{c} \mid f_1, f_2)$ does the model give to the genre $\hat{c}$ that it predicts?
      de: Welche Wahrscheinlichkeit $p(\hat{c} \mid f_1, f_2)$ gibt das Modell der vorhergesagten Textsorte $\hat{c}$?
    value: genre_scores[predicted_genre] / sum(genre_scores.values())
    symbol: 'p(\hat{c} \mid f_1, f_2)'
    formula: '\frac{s(\hat{c})}{\sum_c s(c)}'
    working: '\frac{ {{ genre_scores[predicted_genre] }} }{ {{ genre_scores["news"] }} + {{ genre_scores["blog"] }} + {{ genre_scores["story"] }} }'
    mistakes:
      score_for_posterior:
        value: genre_scores[predicted_genre]
        say:
          en: That is the score, a joint probability. The probabilities of the three genres given the text must add up to 1.
          de: Das ist der Score, eine gemeinsame Wahrscheinlichkeit. Bei gegebenem Text müssen die drei Textsorten zusammen 1 ergeben.
      features_independent_overall:
        value: genre_scores[predicted_genre] / (marginal(by_length, observed[0]) * marginal(by_tense, observed[1]))
        credit: 0.25
        say:
          en: You divided by $p(f_1) \cdot p(f_2)$. The features are independent only given the class, so $p(f_1, f_2)$ has to be added up class by class.
          de: Sie haben durch $p(f_1) \cdot p(f_2)$ geteilt. Unabhängig sind die Merkmale nur bei gegebener Klasse; $p(f_1, f_2)$ müssen Sie daher über die Klassen aufsummieren.
  denominator_explanation:
    ask:
      en: Bayes' rule divides by $p(f_1, f_2)$. Why could you predict the genre without doing so?
      de: Im Satz von Bayes wird durch $p(f_1, f_2)$ geteilt. Warum konnten Sie die Textsorte vorhersagen, ohne das zu tun?
    rubric:
      en: Half a point for saying that the denominator is the same for every class, half a point for concluding that the order of the scores stays the same.
      de: Ein halber Punkt dafür, dass der Nenner für alle Klassen gleich ist, ein halber für den Schluss, dass die Reihenfolge der Scores erhalten bleibt.
    answer:
      en: The denominator does not depend on the class. Dividing all scores by the same positive number does not change which is the largest.
      de: Der Nenner hängt nicht von der Klasse ab. Teilt man alle Scores durch dieselbe positive Zahl, ändert sich ihre Reihenfolge nicht.
