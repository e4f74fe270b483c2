title: {en: Unknown words, de: Unbekannte Wörter}
topic: smoothing
words:
  recipe: {de: Rezept}
  travel: {de: Reise}
  fish: {de: Fisch}
  evening: {de: Abend}
  water: {de: Wasser}
  hour: {de: Stunde}
  summer: {de: Sommer}
  family: {de: Familie}
  lemon: {de: Zitrone}
  island: {de: Insel}
  market: {de: Markt}
  garlic: {de: Knoblauch}
  harbour: {de: Hafen}
  word: {de: Wort}
draw:
  terms: sample(["fish", "evening", "water", "hour", "summer", "family"], randint(4, 5))
  seen: random_table(terms, classes, 0, 7, "word")
  sizes: dict(zip(classes, sample(range(2, 6), 2)))
  post: shuffled(sample(terms, 2) + sample(["lemon", "island", "market", "garlic", "harbour"], 2))
let:
  classes: ["recipe", "travel"]
  priors: proportions(sizes)
  totals: column_sums(seen)
  size: len(terms)
  known: known_tokens(post, terms)
  n_unknown: len(post) - len(known)
  plain_estimates: add_k_table(seen, totals, size, 1)
  wider_estimates: add_k_table(seen, totals, size + 1, 1)
  # Taken from the answer, so that a wrong denominator is carried forward, but no rounding error.
  denominators: "{c: round(1 / p_unk[c]) for c in classes}"
require:
  - min(row_sums(seen).values()) > 0
  - all([totals[c] >= 2 * sizes[c] for c in classes])
  - abs(totals["recipe"] - totals["travel"]) > 1
text:
  en: |
    A multinomial Naive Bayes classifier was trained on {{ sizes["recipe"] }} blog posts of the class *recipe* and
    {{ sizes["travel"] }} of the class *travel*. The table shows how often each word of its vocabulary $V$ occurred.

    {{ seen }}

    A new post reads “{{ post[0] }} {{ post[1] }} {{ post[2] }} {{ post[3] }}”.
  de: |
    Ein multinomialer Naive-Bayes-Klassifikator wurde mit {{ sizes["recipe"] }} Blogbeiträgen der Klasse *Rezept* und
    {{ sizes["travel"] }} der Klasse *Reise* trainiert. Die Tabelle zeigt, wie oft jedes Wort seines Vokabulars $V$ vorkam.

    {{ seen }}

    Ein neuer Beitrag lautet „{{ post[0] }} {{ post[1] }} {{ post[2] }} {{ post[3] }}“.
conventions:
  en: >-
    Use add-one smoothing for the words, and none for the priors. A class's score is $p(c)$ times the probability of
    the tokens. Unknown words are either *dropped*, or each is replaced by *UNK*, one further word of the vocabulary
    with the count 0 in every class.
  de: >-
    Verwenden Sie Add-1-Glättung für die Wörter; $p(c)$ wird nicht geglättet. Der Score einer Klasse ist $p(c)$ mal die
    Wahrscheinlichkeit der Token. Unbekannte Wörter werden entweder *weggelassen* oder jeweils durch *UNK* ersetzt, ein
    zusätzliches Wort des Vokabulars mit der Anzahl 0 in jeder Klasse.
steps:
  unknown_in_post:
    ask:
      en: Which words of the new post are unknown? Give them as a set.
      de: Welche Wörter des neuen Beitrags sind unbekannt? Geben Sie sie als Menge an.
    value: set(post) - set(terms)
    points: 0.5
    symbol: 'd \setminus V'
    formula: ""
    working: ""
    explain:
      en: A word of the post $d$ is unknown if it occurred in no class at all.
      de: Ein Wort des Beitrags $d$ ist unbekannt, wenn es in keiner einzigen Klasse vorkam.
    mistakes:
      unseen_in_one_class:
        value: "{w for w in post if w not in terms or min(seen[w].values()) == 0}"
        when: any([min(seen[w].values()) == 0 for w in known])
        say:
          en: A word that is missing from only one class is still in the vocabulary. Smoothing takes care of it.
          de: Ein Wort, das nur in einer Klasse fehlt, gehört trotzdem zum Vokabular. Um solche Wörter kümmert sich die Glättung.
  scores_if_dropped:
    ask:
      en: Compute the score of each class with the unknown words dropped. Do not round the factors.
      de: Berechnen Sie den Score jeder Klasse, wenn die unbekannten Wörter weggelassen werden. Runden Sie die Faktoren nicht.
    value: "{c: priors[c] * prod([(seen[w, c] + 1) / (totals[c] + size) for w in known]) for c in classes}"
    points: 2
    symbol: s(c)
    formula: {en: 'p(c) \prod_{w} \frac{\text{count}(w, c) + 1}{T_c + |V|}', de: 'p(c) \prod_{w} \frac{\text{Anzahl}(w, c) + 1}{T_c + |V|}'}
    explain:
      en: Only “{{ known[0] }}” and “{{ known[1] }}” are left. $T_c$ is the number of tokens in the class, its column sum.
      de: Es bleiben nur „{{ known[0] }}“ und „{{ known[1] }}“. $T_c$ ist die Zahl der Token in der Klasse, also ihre Spaltensumme.
    mistakes:
      unknown_words_smoothed:
        value: "{c: multinomial_scores(priors, plain_estimates, post)[c] / (totals[c] + size) ** n_unknown for c in classes}"
        credit: 0.25
        say:
          en: You treated the unknown words like words with the count 0. A dropped word brings no factor at all.
          de: Sie haben die unbekannten Wörter wie Wörter mit der Anzahl 0 behandelt. Ein weggelassenes Wort liefert gar keinen Faktor.
      unknown_words_in_v:
        value: multinomial_scores(priors, add_k_table(seen, totals, size + n_unknown, 1), post)
        credit: 0.25
        say:
          en: You added the new words to the vocabulary. It is fixed in training and does not depend on the post to be classified.
          de: Sie haben die neuen Wörter ins Vokabular aufgenommen. Es wird beim Training festgelegt und hängt nicht vom neuen Beitrag ab.
      prior_forgotten:
        value: "multinomial_scores({c: 1 for c in classes}, plain_estimates, post)"
        credit: 0.25
        say:
          en: The prior is missing. The two classes are not equally common.
          de: Der Faktor $p(c)$ fehlt. Die beiden Klassen sind nicht gleich häufig.
  p_unk:
    ask:
      en: Now use UNK instead. Estimate $p(\text{UNK} \mid c)$ for each class.
      de: Verwenden Sie nun stattdessen UNK. Schätzen Sie $p(\text{UNK} \mid c)$ für jede Klasse.
    value: "{c: (0 + 1) / (totals[c] + size + 1) for c in classes}"
    symbol: 'p(\text{UNK} \mid c)'
    formula: '\frac{0 + 1}{T_c + |V| + 1}'
    mistakes:
      vocabulary_not_enlarged:
        value: "{c: 1 / (totals[c] + size) for c in classes}"
        credit: 0.25
        say:
          en: UNK is a word of the vocabulary now, and what it gains belongs to the total as well.
          de: UNK gehört jetzt zum Vokabular, und was es dazubekommt, gehört auch in die Summe.
      one_entry_per_unknown_word:
        value: "{c: 1 / (totals[c] + size + n_unknown) for c in classes}"
        credit: 0.25
        say:
          en: All unknown words share a single entry of the vocabulary.
          de: Alle unbekannten Wörter teilen sich einen einzigen Eintrag im Vokabular.
  scores_with_unk:
    ask:
      en: Compute the score of each class with UNK.
      de: Berechnen Sie den Score jeder Klasse mit UNK.
    value: "{c: priors[c] * prod([(seen[w, c] + 1) / denominators[c] for w in known]) * p_unk[c] ** n_unknown for c in classes}"
    routes:
      - '{c: priors[c] * prod([seen[w, c] + 1 for w in known]) * p_unk[c] ** len(post) for c in classes}'
    points: 2
    symbol: s(c)
    formula: 'p(c) \cdot p({{ known[0] }} \mid c) \cdot p({{ known[1] }} \mid c) \cdot p(\text{UNK} \mid c)^2'
    explain:
      en: The larger vocabulary changes the denominator of the known words too.
      de: Das größere Vokabular ändert auch den Nenner der bekannten Wörter.
    mistakes:
      old_estimates_kept:
        value: "{c: scores_if_dropped[c] * p_unk[c] ** n_unknown for c in classes}"
        credit: 0.5
        say:
          en: You kept the earlier estimates of the known words. With one more word in the vocabulary, they change too.
          de: Sie haben die früheren Schätzungen der bekannten Wörter beibehalten. Mit einem Wort mehr im Vokabular ändern auch sie sich.
      unk_counted_once:
        value: "{c: multinomial_scores(priors, wider_estimates, post)[c] * p_unk[c] for c in classes}"
        credit: 0.5
        say:
          en: Each unknown token is replaced by UNK, and each token brings a factor.
          de: Jedes unbekannte Token wird durch UNK ersetzt, und jedes Token liefert einen Faktor.
  class_favoured_by_unk:
    ask:
      en: If a post holds more and more unknown words, which class will the model with UNK end up predicting?
      de: Welche Klasse sagt das Modell mit UNK schließlich vorher, wenn ein Beitrag immer mehr unbekannte Wörter enthält?
    value: argmax(p_unk)
    options: classes
    symbol: '\arg\max_c p(\text{UNK} \mid c)'
    formula: ""
    working: ""
    explain:
      en: Each unknown word favours the class with fewer training tokens, though it says nothing about the topic. That is a reason to drop such words.
      de: Jedes unbekannte Wort begünstigt die Klasse mit weniger Trainingstoken, obwohl es nichts über das Thema sagt. Das spricht dafür, solche Wörter wegzulassen.
