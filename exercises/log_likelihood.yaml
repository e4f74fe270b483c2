title:
  en: The log-likelihood of a data set
  de: Die Log-Likelihood eines Datensatzes
topic: log_linear
notation: decimals
words:
  sport: {de: Sport}
  politics: {de: Politik}
  culture: {de: Kultur}
  article: {de: Artikel}
  gold: {de: Gold}
draw:
  scores: '[dict(zip(sections, sample([k / 2 for k in range(-2, 7)], 3))) for i in range(3)]'
  # The model is right about some articles and wrong about others.
  right: shuffled([True, False, choice([True, False])])
  gold: '[choice([y for y in sections if (y == argmax(s)) == hit]) for s, hit in zip(scores, right)]'
let:
  sections: '["sport", "politics", "culture"]'
  articles: table([1, 2, 3], sections + ["gold"], [[*s.values(), y] for s, y in zip(scores, gold)], "article")
  gold_scores: '[s[y] for s, y in zip(scores, gold)]'
require:
  # No log probability is so near 0 that rounding ln Z would take its digits.
  - min(article_log_sums) >= 1
  - max(article_log_ps) <= -0.2
text:
  en: |
    A log-linear model assigns news articles to sections. The table shows its scores $s_{i,y} = \theta^\top f(x_i, y)$ for
    three training articles, and the gold section $y_i$ of each.

    {{ articles }}
  de: |
    Ein log-lineares Modell ordnet jeden Zeitungsartikel einem Ressort zu. Die Tabelle zeigt seine Scores
    $s_{i,y} = \theta^\top f(x_i, y)$ für drei Artikel aus den Trainingsdaten und jeweils das Gold-Ressort $y_i$.

    {{ articles }}
conventions:
  en: >-
    Use natural logarithms. Given the articles and the weights, the gold sections are independent of each other.
    Keep at least five digits in the values between your answers.
  de: >-
    Verwenden Sie den natürlichen Logarithmus. Bei gegebenen Artikeln und Gewichten sind die Gold-Ressorts voneinander unabhängig.
    Rechnen Sie Zwischenwerte auf mindestens fünf Stellen genau.
steps:
  article_log_sums:
    ask:
      en: List the log-sum-exp $\ln \sum_y \exp s_{i,y}$ for articles 1 to 3.
      de: Nennen Sie für die Artikel 1 bis 3 jeweils den Log-Sum-Exp $\ln \sum_y \exp s_{i,y}$.
    value: '[log_sum_exp(s) for s in scores]'
    points: 2
    symbol: '\ln Z_i'
    formula: '\ln \sum_y \exp s_{i,y}'
    working: |
      \begin{pmatrix}
      {% for s in scores %}
        \ln(
        {% for y in sections %}
          e^{ {{ s[y] }} }{% if not loop.last %} + {% endif %}
        {% endfor %}
        ){% if not loop.last %} \\ {% endif %}
      {% endfor %}
      \end{pmatrix}
    mistakes:
      log_cancels_exp:
        value: '[sum(s.values()) for s in scores]'
        say:
          en: You added the scores. The logarithm does not cancel the exponentials, because a sum stands between them.
          de: >-
            Sie haben die Scores addiert. Der Logarithmus hebt die Exponentialfunktion nicht auf, weil die Summe
            dazwischensteht.
      logarithm_forgotten:
        value: '[sum(exp(score) for score in s.values()) for s in scores]'
        credit: 0.5
        say:
          en: Those are the sums $Z_i$. Their logarithm is still to be taken.
          de: Das sind die Summen $Z_i$. Sie müssen noch logarithmiert werden.
      base_ten:
        value: '[log_sum_exp(s) / log(10) for s in scores]'
        credit: 0.5
        say:
          en: A calculator's *log* key is to base 10. A log-sum-exp is always a little above the highest score.
          de: >-
            Die Taste *log* des Taschenrechners rechnet zur Basis 10. Ein Log-Sum-Exp liegt immer etwas über dem
            höchsten Score.
  article_log_ps:
    ask:
      en: List the log probability $\ln p(y_i \mid x_i)$ of the gold section for articles 1 to 3.
      de: >-
        Nennen Sie für die Artikel 1 bis 3 jeweils die logarithmierte Wahrscheinlichkeit $\ln p(y_i \mid x_i)$ des
        Gold-Ressorts.
    value: '[gold_scores[i] - article_log_sums[i] for i in range(3)]'
    symbol: '\ln p(y_i \mid x_i)'
    formula: 's_{i,y_i} - \ln Z_i'
    working: |
      \begin{pmatrix}
      {% for s in gold_scores %}
        {{ s }} - {{ article_log_sums[loop.index0] }}{% if not loop.last %} \\ {% endif %}
      {% endfor %}
      \end{pmatrix}
    mistakes:
      predicted_for_gold:
        value: '[max(scores[i].values()) - article_log_sums[i] for i in range(3)]'
        say:
          en: >-
            You took the section with the highest score. The likelihood is about the *gold* section, even where the
            model prefers another.
          de: >-
            Sie haben das Ressort mit dem höchsten Score genommen. Bei der Likelihood geht es um das *Gold*-Ressort,
            auch wenn das Modell ein anderes bevorzugt.
      sign_reversed:
        value: '[article_log_sums[i] - gold_scores[i] for i in range(3)]'
        credit: 0.5
        say:
          en: A probability is at most 1, so its logarithm cannot be positive.
          de: Eine Wahrscheinlichkeit ist höchstens 1. Ihr Logarithmus kann also nicht positiv sein.
  data_log_likelihood:
    ask:
      en: What is the log-likelihood of the three gold sections together?
      de: Wie groß ist die Log-Likelihood der drei Gold-Ressorts zusammen?
    value: sum(article_log_ps)
    routes:
      - sum(gold_scores) - sum(article_log_sums)
    symbol: '\ell(\theta)'
    formula: '\sum_i \ln p(y_i \mid x_i)'
    working: '{% for term in article_log_ps %}{{ term }}{% if not loop.last %} + {% endif %}{% endfor %}'
    mistakes:
      logarithms_multiplied:
        value: prod(article_log_ps)
        say:
          en: You multiplied the logarithms. It is the probabilities that multiply. What does a logarithm make of a product?
          de: >-
            Sie haben die Logarithmen multipliziert. Multipliziert werden aber die Wahrscheinlichkeiten. Was macht der
            Logarithmus aus einem Produkt?
      mean_for_sum:
        value: mean(article_log_ps)
        credit: 0.5
        say:
          en: That is the mean per article. The log-likelihood of the data set is not divided by its size.
          de: Das ist der Mittelwert je Artikel. Die Log-Likelihood des Datensatzes wird nicht durch seine Größe geteilt.
      loss_for_likelihood:
        value: -sum(article_log_ps)
        credit: 0.5
        say:
          en: That is the *negative* log-likelihood, which serves as a loss.
          de: Das ist die *negative* Log-Likelihood, die als Verlust dient.
  data_likelihood:
    ask:
      en: What is the likelihood itself, the probability of all three gold sections?
      de: Wie groß ist die Likelihood selbst, also die Wahrscheinlichkeit aller drei Gold-Ressorts?
    value: exp(data_log_likelihood)
    routes:
      - prod([exp(term) for term in article_log_ps])
    # exp turns a rounding error of the logarithm into one in the second or third digit.
    digits: 2
    symbol: 'L(\theta)'
    formula: '\exp \ell(\theta)'
    working: 'e^{ {{ data_log_likelihood }} }'
    mistakes:
      adding_for_multiplying:
        value: sum(exp(term) for term in article_log_ps)
        say:
          en: You added the three probabilities. That all of several independent events occur is a product.
          de: >-
            Sie haben die drei Wahrscheinlichkeiten addiert. Die Wahrscheinlichkeit, dass mehrere unabhängige Ereignisse
            alle eintreten, ist ein Produkt.
  why_log_likelihood:
    ask:
      en: >-
        Training maximises the log-likelihood rather than the likelihood. Why does that give the same weights, and why
        is it better in practice?
      de: >-
        Beim Training wird die Log-Likelihood statt der Likelihood maximiert. Warum führt das zu denselben Gewichten,
        und warum ist es in der Praxis besser?
    points: 2
    rubric:
      en: >-
        One point for the logarithm being strictly increasing. One point for a practical reason (a product of many
        probabilities underflows, or a sum is easier to differentiate).
      de: >-
        Ein Punkt dafür, dass der Logarithmus streng monoton wächst. Ein Punkt für einen praktischen Grund (ein Produkt
        vieler Wahrscheinlichkeiten wird als Float zu 0, oder eine Summe lässt sich leichter ableiten).
    answer:
      en: >-
        The logarithm is strictly increasing, so both have their maximum at the same weights. A product of thousands of
        probabilities is too small for a float, while the sum of their logarithms is not. A sum can also be differentiated
        one example at a time.
      de: >-
        Der Logarithmus wächst streng monoton, also haben beide ihr Maximum bei denselben Gewichten. Ein Produkt aus
        Tausenden von Wahrscheinlichkeiten ist zu klein für ein Float, die Summe ihrer Logarithmen nicht. Außerdem lässt sich
        eine Summe Beispiel für Beispiel ableiten.
