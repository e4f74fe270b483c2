title: {en: Bayes' rule with three hypotheses, de: Der Satz von Bayes mit drei Hypothesen}
topic: probability
notation: decimals
words:
  Danish: {de: Dänisch}
  Norwegian: {de: Norwegisch}
  Swedish: {de: Schwedisch}
  language: {de: Sprache}
  two hypotheses: {de: zwei Hypothesen}
  more hypotheses: {de: mehr Hypothesen}
  keys in another order: {de: Schlüssel in anderer Reihenfolge}
draw:
  shares: random_split(20, languages, 2)
  first_rates: dict(zip(languages, sample(range(1, 17), 3)))
  second_rates: dict(zip(languages, sample(range(1, 10), 3)))
let:
  languages: ["Danish", "Norwegian", "Swedish"]
  priors: proportions(shares)
  first: "{c: first_rates[c] / 20 for c in languages}"
  second: "{c: second_rates[c] / 10 for c in languages}"
  p_second: total_probability(language_posteriors, second)
require:
  - len(set(shares.values())) == 3
  # Rounding must not be able to change the order.
  - all([high > 1.05 * low for low, high in zip(sorted(language_joints.values()), sorted(language_joints.values())[1:])])
text:
  en: |
    An archive holds documents in three languages. A program guesses a document's language $L$ by looking for two
    sequences of characters. $X$ and $Y$ are the events that it finds the first and the second.

    | $L$ | $p(L)$ | $p(X \mid L)$ | $p(Y \mid L)$ |
    |---|--:|--:|--:|
    {% for c in languages %}
    | {{ c }} | {{ priors[c] }} | {{ first[c] }} | {{ second[c] }} |
    {% endfor %}

    In a document picked at random, the program finds the first sequence.
  de: |
    Ein Archiv enthält Briefe in drei Sprachen. Ein Programm errät die Sprache $L$ eines Briefes, indem es nach zwei
    Zeichenfolgen sucht. $X$ und $Y$ sind die Ereignisse, dass es die erste bzw. die zweite findet.

    | $L$ | $p(L)$ | $p(X \mid L)$ | $p(Y \mid L)$ |
    |---|--:|--:|--:|
    {% for c in languages %}
    | {{ c }} | {{ priors[c] }} | {{ first[c] }} | {{ second[c] }} |
    {% endfor %}

    In einem zufällig gewählten Brief findet das Programm die erste Zeichenfolge.
conventions:
  en: Every document is in exactly one language. Given the language, $X$ and $Y$ are independent.
  de: Jeder Brief ist in genau einer Sprache geschrieben. Bei gegebener Sprache sind $X$ und $Y$ unabhängig.
steps:
  language_joints:
    ask:
      en: Compute $p(L, X)$ for each language.
      de: Berechnen Sie $p(L, X)$ für jede Sprache.
    value: "{c: priors[c] * first[c] for c in languages}"
    symbol: p(L, X)
    formula: 'p(L) \cdot p(X \mid L)'
    mistakes:
      conditional_for_joint:
        value: first
        say:
          en: These are the $p(X \mid L)$, which take the language for granted. How likely is the language in the first place?
          de: Das sind die Werte $p(X \mid L)$; sie setzen die Sprache voraus. Wie wahrscheinlich ist die Sprache überhaupt?
  p_evidence:
    ask: {en: "What is $p(X)$?", de: "Wie groß ist $p(X)$?"}
    value: sum(language_joints.values())
    symbol: p(X)
    formula: '\sum_L p(L, X)'
    working: "{% for c in languages %}{{ language_joints[c] }}{% if not loop.last %} + {% endif %}{% endfor %}"
    mistakes:
      rates_added:
        value: sum(first.values())
        say:
          en: Probabilities under different conditions cannot simply be added. Weight each by how common its language is.
          de: Wahrscheinlichkeiten unter verschiedenen Bedingungen darf man nicht einfach addieren. Gewichten Sie jede mit dem Anteil ihrer Sprache.
      rates_averaged:
        value: sum(first.values()) / 3
        say:
          en: The plain mean treats the languages as equally common, which they are not.
          de: Der einfache Mittelwert tut so, als wären die Sprachen gleich häufig. Das sind sie nicht.
  language_posteriors:
    ask:
      en: Compute $p(L \mid X)$ for each language.
      de: Berechnen Sie $p(L \mid X)$ für jede Sprache.
    value: "{c: language_joints[c] / p_evidence for c in languages}"
    points: 2
    symbol: 'p(L \mid X)'
    formula: '\frac{p(L, X)}{p(X)}'
    mistakes:
      base_rate_ignored:
        value: proportions(first)
        say:
          en: That would hold if the three languages were equally common. The priors have to enter.
          de: Das gälte, wenn die drei Sprachen gleich häufig wären. Auch $p(L)$ muss in die Rechnung eingehen.
      joint_for_conditional:
        value: language_joints
        say:
          en: These are the joint probabilities. Once $X$ is known, the three languages must add up to 1.
          de: Das sind die gemeinsamen Wahrscheinlichkeiten. Sobald $X$ bekannt ist, müssen die drei Sprachen zusammen 1 ergeben.
  language_ranking:
    ask:
      en: List the three languages from the most to the least likely for this document.
      de: Ordnen Sie die drei Sprachen für diesen Brief von der wahrscheinlichsten zur unwahrscheinlichsten.
    value: ranking(language_posteriors)
    options: languages
    symbol: (L_1, L_2, L_3)
    formula: ""
    working: ""
    explain:
      en: The order is that of $p(L \mid X)$, and also that of $p(L, X)$, as the denominator is the same for all three.
      de: Die Reihenfolge ist die von $p(L \mid X)$ und zugleich die von $p(L, X)$, denn der Nenner ist für alle drei derselbe.
    mistakes:
      ranked_by_likelihood:
        value: ranking(first)
        when: ranking(first) != ranking(language_joints)
        say:
          en: That is the order of $p(X \mid L)$. What matters is how likely each language is, given what was found.
          de: Das ist die Reihenfolge von $p(X \mid L)$. Entscheidend ist, wie wahrscheinlich jede Sprache nach dem Fund ist.
  updated_posteriors:
    ask:
      en: The program also finds the second sequence. Update your probabilities to $p(L \mid X, Y)$.
      de: Das Programm findet auch die zweite Zeichenfolge. Aktualisieren Sie Ihre Wahrscheinlichkeiten zu $p(L \mid X, Y)$.
    value: "{c: language_posteriors[c] * second[c] / p_second for c in languages}"
    routes:
      - 'proportions({c: language_joints[c] * second[c] for c in languages})'
    points: 2
    symbol: 'p(L \mid X, Y)'
    formula: '\frac{p(L \mid X) \cdot p(Y \mid L)}{\sum_{K} p(K \mid X) \cdot p(Y \mid K)}'
    explain:
      en: What you knew after $X$ takes the place of the prior. The denominator is the sum of the three numerators.
      de: Was Sie nach $X$ wussten, tritt an die Stelle von $p(L)$. Der Nenner ist die Summe der drei Zähler.
    mistakes:
      first_find_forgotten:
        value: posteriors(priors, second)
        credit: 0.25
        say:
          en: That is $p(L \mid Y)$. You started again from the priors and lost what $X$ had told you.
          de: Das ist $p(L \mid Y)$. Sie haben wieder bei $p(L)$ begonnen und so verloren, was Sie aus $X$ wussten.
      not_normalised:
        value: "{c: language_posteriors[c] * second[c] for c in languages}"
        credit: 0.5
        say:
          en: These are only the numerators. The three probabilities must add up to 1.
          de: Das sind nur die Zähler. Die drei Wahrscheinlichkeiten müssen zusammen 1 ergeben.
  bayes_update:
    ask:
      en: >-
        Write `bayes_update(priors, likelihoods)`. The two dictionaries give $p(H)$ and $p(E \mid H)$ for any number
        of hypotheses $H$; their keys may come in different orders. Return a dictionary of $p(H \mid E)$.
      de: >-
        Schreiben Sie `bayes_update(priors, likelihoods)`. Die beiden Dictionarys enthalten $p(H)$ und $p(E \mid H)$
        für beliebig viele Hypothesen $H$, nicht unbedingt in derselben Reihenfolge. Geben Sie ein Dictionary mit
        $p(H \mid E)$ zurück.
    solution: bayes.py
    points: 2
    digits: 6
    examples:
      - '({"fair": 0.75, "loaded": 0.25}, {"fair": 0.5, "loaded": 1.0})'
    cases:
      two hypotheses: '(proportions(random_split(100, ["a", "b"])), {h: uniform(0.05, 0.95) for h in ["a", "b"]})'
      more hypotheses: '(proportions(random_split(100, list("abcde"))), {h: uniform(0.05, 0.95) for h in list("abcde")})'
      keys in another order: '(proportions(random_split(100, list("abc"))), {h: uniform(0.05, 0.95) for h in list("cab")})'
