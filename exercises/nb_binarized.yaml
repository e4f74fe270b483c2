title: {en: Naive Bayes with binarized counts, de: Naive Bayes mit binarisierten Häufigkeiten}
topic: naive_bayes
words:
  billing: {de: Buchhaltung}
  support: {de: Technik}
  invoice: {de: Rechnung}
  refund: {de: Erstattung}
  error: {de: Fehler}
  crash: {de: Absturz}
  urgent: {de: dringend}
draw:
  sizes: dict(zip(classes, sample([2, 3, 4], 2)))
  corpus: 'random_corpus({"billing": terms[:2], "support": terms[2:4]}, sizes, 3, 5, terms[4:], 3)'
  used: sample(terms, 3)
  ticket: shuffled([*used, used[0], choice(used)])
let:
  classes: ["billing", "support"]
  terms: ["invoice", "refund", "error", "crash", "urgent"]
  priors: proportions(sizes)
  raw: word_counts(corpus, terms, classes)
  totals: column_sums(binary_counts)
require:
  - len(vocabulary(corpus)) == 5
  # Rounding must not be able to change the winner.
  - max(ticket_scores.values()) > 1.1 * min(ticket_scores.values())
text:
  en: |
    A company routes its customers' tickets to one of two departments by the keywords in them. The vocabulary
    consists of five keywords, and these tickets are the training data.

    | Keywords | Department |
    |---|---|
    {% for tokens, c in corpus %}
    | {% for w in tokens %}{{ w }} {% endfor %}| {{ c }} |
    {% endfor %}

    A new ticket has the keywords “{% for w in ticket[:-1] %}{{ w }} {% endfor %}{{ ticket[-1] }}”.
  de: |
    Eine Firma leitet Kundenanfragen anhand ihrer Schlüsselwörter an eine von zwei Abteilungen weiter. Das Vokabular
    besteht aus fünf Schlüsselwörtern, und diese Anfragen sind die Trainingsdaten.

    | Schlüsselwörter | Abteilung |
    |---|---|
    {% for tokens, c in corpus %}
    | {% for w in tokens %}{{ w }} {% endfor %}| {{ c }} |
    {% endfor %}

    Eine neue Anfrage enthält „{% for w in ticket[:-1] %}{{ w }} {% endfor %}{{ ticket[-1] }}“.
conventions:
  en: >-
    Binarized Naive Bayes is the multinomial model on documents in which each word counts at most once. Use add-one
    smoothing over the vocabulary, and do not smooth the priors. A class's score is $p(c)$ times the probability of the words.
  de: >-
    Binarisiertes Naive Bayes ist das multinomiale Modell auf Dokumenten, in denen jedes Wort höchstens einmal zählt.
    Verwenden Sie Add-1-Glättung über das Vokabular; $p(c)$ wird nicht geglättet. Der Score einer Klasse ist $p(c)$ mal
    die Wahrscheinlichkeit der Wörter.
steps:
  binary_counts:
    ask:
      en: Make the table of binarized counts for each keyword and department.
      de: Erstellen Sie die Tabelle der binarisierten Häufigkeiten für jedes Schlüsselwort und jede Abteilung.
    value: word_counts(binarized(corpus), terms, classes)
    points: 2
    symbol: {en: '\text{count}(w, c)', de: '\text{Anzahl}(w, c)'}
    formula: ""
    working: ""
    explain:
      en: Once repeats within a ticket are struck out, each count is the number of tickets that contain the word.
      de: Streicht man die Wiederholungen innerhalb jeder Anfrage, so bleibt jeweils die Zahl der Anfragen, die das Wort enthalten.
    mistakes:
      not_binarized:
        value: raw
        credit: 0.5
        say:
          en: You counted every token. A word counts only once in each ticket.
          de: Sie haben jedes Token gezählt. Ein Wort zählt in jeder Anfrage nur einmal.
      clipped_per_class:
        value: table(terms, classes, [[min(x, 1) for x in line] for line in raw.cells])
        credit: 0.25
        say:
          en: The limit of 1 applies to each ticket, not to a whole department.
          de: Die Obergrenze 1 gilt für jede einzelne Anfrage, nicht für eine ganze Abteilung.
  binary_likelihoods:
    ask:
      en: Estimate $p(w \mid c)$ from your table.
      de: Schätzen Sie $p(w \mid c)$ aus Ihrer Tabelle.
    value: likelihood_table(binary_counts, 1)
    points: 2
    symbol: 'p(w \mid c)'
    formula: {en: '\frac{\text{count}(w, c) + 1}{T_c + |V|}', de: '\frac{\text{Anzahl}(w, c) + 1}{T_c + |V|}'}
    working: >-
      \begin{pmatrix} {% for w in terms %} {% for c in classes %}
      \frac{ {{ binary_counts[w, c] }} + 1}{ {{ totals[c] }} + 5}
      {% if not loop.last %} & {% endif %} {% endfor %} {% if not loop.last %} \\ {% endif %} {% endfor %} \end{pmatrix}
    explain:
      en: $T_c$ is the sum of the class's binarized counts.
      de: $T_c$ ist die Summe der binarisierten Häufigkeiten der Klasse.
    mistakes:
      totals_not_binarized:
        value: add_k_table(binary_counts, column_sums(raw), 5, 1)
        credit: 0.25
        say:
          en: Your denominators still count the repeated words. Each column of probabilities should add up to 1.
          de: In Ihren Nennern zählen die wiederholten Wörter noch mit. Jede Spalte der Wahrscheinlichkeiten muss 1 ergeben.
      bernoulli_estimates:
        value: add_k_table(binary_counts, sizes, 2, 1)
        say:
          en: Dividing by the number of tickets belongs to the Bernoulli model. Here each class has one distribution over all words.
          de: Durch die Zahl der Anfragen teilt man im Bernoulli-Modell. Hier hat jede Klasse eine einzige Verteilung über alle Wörter.
      v_left_out:
        value: add_k_table(binary_counts, totals, 0, 1)
        say:
          en: Adding 1 for every word of the vocabulary also enlarges the class's total.
          de: Wenn jedes Wort des Vokabulars 1 dazubekommt, wächst auch die Summe der Klasse.
  ticket_scores:
    ask:
      en: Compute the score of each department for the new ticket. Do not round the priors.
      de: Berechnen Sie für die neue Anfrage den Score jeder Abteilung. Runden Sie dabei $p(c)$ nicht.
    value: "{c: priors[c] * prod([binary_likelihoods[w, c] for w in clipped(ticket)]) for c in classes}"
    points: 2
    symbol: s(c)
    formula: 'p(c) \prod_w p(w \mid c)'
    explain:
      en: "The new ticket is binarized as well, which leaves: {{ clipped(ticket) }}. The priors are the departments' shares of the {{ len(corpus) }} tickets."
      de: "Auch die neue Anfrage wird binarisiert; es bleiben: {{ clipped(ticket) }}. $p(c)$ ist der Anteil der Abteilung an den {{ len(corpus) }} Anfragen."
    mistakes:
      test_document_not_clipped:
        value: multinomial_scores(priors, binary_likelihoods, ticket)
        credit: 0.25
        say:
          en: You used every token of the new ticket. It has to be treated just like the training tickets.
          de: Sie haben jedes Token verwendet. Die neue Anfrage muss aber genauso behandelt werden wie die Trainingsanfragen.
      prior_forgotten:
        value: "multinomial_scores({c: 1 for c in classes}, binary_likelihoods, used)"
        credit: 0.25
        say:
          en: The prior is missing. The two departments do not get equally many tickets.
          de: Der Faktor $p(c)$ fehlt. Die beiden Abteilungen bekommen nicht gleich viele Anfragen.
      prior_from_tokens:
        value: multinomial_scores(proportions(totals), binary_likelihoods, used)
        credit: 0.25
        say:
          en: Your priors come from the word counts. A prior is a share of the tickets.
          de: Sie haben $p(c)$ aus den Worthäufigkeiten geschätzt. Gemeint ist aber der Anteil an den Anfragen.
  ticket_department:
    ask:
      en: Which department gets the new ticket?
      de: Welche Abteilung bekommt die neue Anfrage?
    value: argmax(ticket_scores)
    options: classes
    symbol: '\hat{c}'
    formula: '\arg\max_c s(c)'
    working: ""
