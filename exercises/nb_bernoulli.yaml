title: {en: "Bernoulli Naive Bayes: absent words count", de: "Bernoulli-Naive-Bayes: Auch fehlende Wörter zählen"}
topic: naive_bayes
notation: decimals
words:
  spam: {de: Spam}
  ham: {de: Ham}
  please: {de: bitte}
  today: {de: heute}
  week: {de: Woche}
  new: {de: neu}
  thanks: {de: danke}
  question: {de: Frage}
  word: {de: Wort}
draw:
  # With 2 added, these sizes give short decimals.
  sizes: dict(zip(classes, sample([18, 23, 38, 48], 2)))
  terms: sample(["please", "today", "week", "new", "thanks", "question"], 3)
  seen: table(terms, classes, [[randint(1, sizes[c] - 2) for c in classes] for w in terms], "word")
  mail: sample(terms, randint(1, 2))
  # Left to chance, the absent words would seldom change the prediction.
  may_agree: choice([True, False])
let:
  classes: ["spam", "ham"]
  present_only: multinomial_scores(presence_priors, presence_table, mail)
require:
  # Rounding must not be able to change a winner.
  - max(presence_scores.values()) > 1.1 * min(presence_scores.values())
  - max(present_only.values()) > 1.1 * min(present_only.values())
  - absence_decides or may_agree
text:
  en: |
    A spam filter has three binary features: whether an email contains each of three words. It was trained on
    {{ sizes["spam"] }} spam emails and {{ sizes["ham"] }} ham (wanted) emails. The table shows how many of them
    contain each word.

    {{ seen }}

    Of the three words, a new email contains only “{{ mail[0] }}”{% if mail[1:] %} and “{{ mail[1] }}”{% endif %}.
  de: |
    Ein Spamfilter hat drei binäre Merkmale, die für drei Wörter angeben, ob sie in einer Mail vorkommen. Er wurde
    mit {{ sizes["spam"] }} Spam-Mails und {{ sizes["ham"] }} Ham-Mails (erwünschter Post) trainiert. Die Tabelle
    zeigt, wie viele davon das jeweilige Wort enthalten.

    {{ seen }}

    Eine neue Mail enthält von den drei Wörtern nur „{{ mail[0] }}“{% if mail[1:] %} und „{{ mail[1] }}“{% endif %}.
conventions:
  en: >-
    The features are assumed to be independent given the class. Use add-one smoothing over a feature's two values,
    present and absent, and do not smooth the priors. A class's score is $p(c, f_1, f_2, f_3)$.
  de: >-
    Die Merkmale gelten als unabhängig, wenn die Klasse gegeben ist. Verwenden Sie Add-1-Glättung über die beiden Werte
    eines Merkmals (kommt vor, kommt nicht vor); $p(c)$ wird nicht geglättet. Der Score einer Klasse ist $p(c, f_1, f_2, f_3)$.
steps:
  presence_priors:
    ask:
      en: Estimate the prior $p(c)$ of each class.
      de: Schätzen Sie die A-priori-Wahrscheinlichkeit $p(c)$ jeder Klasse.
    value: '{c: sizes[c] / (sizes["spam"] + sizes["ham"]) for c in classes}'
    symbol: p(c)
    formula: '\frac{N_c}{N}'
    mistakes:
      prior_from_word_counts:
        value: proportions(column_sums(seen))
        say:
          en: You used the column sums, which count an email once for each of the words in it. The prior is a share of the emails.
          de: Sie haben die Spaltensummen verwendet; darin zählt eine Mail für jedes ihrer Wörter einmal. $p(c)$ ist ein Anteil an den Mails.
  presence_table:
    ask:
      en: For each word and class, estimate the probability that an email of the class contains the word.
      de: Schätzen Sie für jedes Wort und jede Klasse die Wahrscheinlichkeit, dass eine Mail der Klasse das Wort enthält.
    value: add_k_table(seen, sizes, 2, 1)
    points: 2
    symbol: 'p(f_w = 1 \mid c)'
    formula: {en: '\frac{\text{count}(w, c) + 1}{N_c + 2}', de: '\frac{\text{Anzahl}(w, c) + 1}{N_c + 2}'}
    working: >-
      \begin{pmatrix} {% for w in terms %} {% for c in classes %}
      \frac{ {{ seen[w, c] }} + 1}{ {{ sizes[c] }} + 2}
      {% if not loop.last %} & {% endif %} {% endfor %} {% if not loop.last %} \\ {% endif %} {% endfor %} \end{pmatrix}
    mistakes:
      not_smoothed:
        value: add_k_table(seen, sizes, 2, 0)
        credit: 0.25
        say:
          en: These are the plain relative frequencies. The exercise asks for add-one smoothing.
          de: Das sind die ungeglätteten relativen Häufigkeiten. Verlangt ist die Add-1-Glättung.
      one_added_once:
        value: lecture_rule_table(seen, sizes)
        credit: 0.5
        say:
          en: You added 1 to the emails with the word. The emails without it gain 1 too, and both belong to the total.
          de: Sie haben die Mails mit dem Wort um 1 erhöht. Auch die Mails ohne das Wort bekommen 1 dazu, und beide gehören zur Summe.
      multinomial_estimates:
        value: likelihood_table(seen, 1)
        say:
          en: You divided by the column sums, as if the words competed. Each word is a feature of its own, and its count is out of all emails of the class.
          de: Sie haben durch die Spaltensummen geteilt, als konkurrierten die Wörter. Jedes Wort ist ein eigenes Merkmal; seine Anzahl bezieht sich auf alle Mails der Klasse.
  presence_scores:
    ask:
      en: Compute the score of each class for the new email.
      de: Berechnen Sie für die neue Mail den Score jeder Klasse.
    value: >-
      {c: presence_priors[c] * prod([presence_table[w, c] if w in mail else 1 - presence_table[w, c] for w in terms])
       for c in classes}
    points: 2
    symbol: s(c)
    formula: 'p(c) \prod_w p(f_w \mid c)'
    explain:
      en: A word that is absent contributes $p(f_w = 0 \mid c) = 1 - p(f_w = 1 \mid c)$.
      de: Ein Wort, das fehlt, liefert den Faktor $p(f_w = 0 \mid c) = 1 - p(f_w = 1 \mid c)$.
    mistakes:
      absent_words_ignored:
        value: present_only
        say:
          en: You used only the words that the email contains. That a word is missing is a feature value too, with a probability of its own.
          de: Sie haben nur die Wörter verwendet, die in der Mail stehen. Dass ein Wort fehlt, ist auch ein Merkmalswert und hat seine eigene Wahrscheinlichkeit.
      absent_taken_as_present:
        value: multinomial_scores(presence_priors, presence_table, terms)
        say:
          en: Your table holds the probabilities that a word is present. Not all three are.
          de: In Ihrer Tabelle stehen die Wahrscheinlichkeiten dafür, dass ein Wort vorkommt. Es kommen aber nicht alle drei vor.
      prior_forgotten:
        value: "bernoulli_scores({c: 1 for c in classes}, presence_table, mail)"
        credit: 0.25
        say:
          en: The prior is missing. The two classes are not equally common.
          de: Der Faktor $p(c)$ fehlt. Die beiden Klassen sind nicht gleich häufig.
  p_spam_given_features:
    ask:
      en: According to the model, what is the probability that the new email is spam?
      de: Mit welcher Wahrscheinlichkeit ist die neue Mail dem Modell zufolge Spam?
    value: presence_scores["spam"] / (presence_scores["spam"] + presence_scores["ham"])
    symbol: 'p({{ classes[0] }} \mid f_1, f_2, f_3)'
    formula: '\frac{s({{ classes[0] }})}{s({{ classes[0] }}) + s({{ classes[1] }})}'
    mistakes:
      score_for_posterior:
        value: presence_scores["spam"]
        say:
          en: That is the score, a joint probability. Given the email, spam and ham must add up to 1.
          de: Das ist der Score, eine gemeinsame Wahrscheinlichkeit. Bei gegebener Mail müssen Spam und Ham zusammen 1 ergeben.
      odds_for_probability:
        value: presence_scores["spam"] / presence_scores["ham"]
        say:
          en: That is the ratio of the two scores, the odds. A probability compares one case with all cases.
          de: Das ist das Verhältnis der beiden Scores. Eine Wahrscheinlichkeit vergleicht einen Fall mit allen Fällen.
  absence_decides:
    ask:
      en: A careless implementation leaves out the factors of absent words. Does it predict a different class for this email?
      de: Eine nachlässige Implementierung lässt die Faktoren der fehlenden Wörter weg. Sagt sie für diese Mail eine andere Klasse vorher?
    value: argmax(present_only) != argmax(presence_scores)
    formula: ""
    working: ""
    explain:
      en: >-
        Its scores are $s({{ classes[0] }}) \approx {{ present_only["spam"] }}$ and
        $s({{ classes[1] }}) \approx {{ present_only["ham"] }}$, so it predicts {{ argmax(present_only) }}. The full model
        {% if not absence_decides %}also {% endif %}predicts {{ argmax(presence_scores) }}.
      de: >-
        Diese Implementierung berechnet $s({{ classes[0] }}) \approx {{ present_only["spam"] }}$ und
        $s({{ classes[1] }}) \approx {{ present_only["ham"] }}$, sagt also {{ argmax(present_only) }} vorher. Das
        vollständige Modell sagt {% if not absence_decides %}ebenfalls {% endif %}{{ argmax(presence_scores) }} vorher.
