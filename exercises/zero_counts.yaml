title: {en: One zero wipes out a class, de: Eine Null löscht eine Klasse aus}
topic: smoothing
words:
  spam: {de: Spam}
  ham: {de: Ham}
  casino: {de: Casino}
  prize: {de: Gewinn}
  loan: {de: Kredit}
  discount: {de: Rabatt}
  meeting: {de: Treffen}
  thesis: {de: Hausarbeit}
  dinner: {de: Abendessen}
  seminar: {de: Seminar}
  word: {de: Wort}
draw:
  sizes: dict(zip(classes, shuffled(choice([[20, 30], [20, 60], [30, 50], [40, 60], [30, 70], [25, 75], [35, 65]]))))
  unlucky: choice(classes)
  # The unseen word points to the other class; the two others point to the class that it wipes out.
  rare: choice(typical[other])
  telling: sample(typical[unlucky], 2)
  rare_counts: "{unlucky: 0, other: randint(2, 9)}"
  telling_counts: >-
    [{unlucky: randint(sizes[unlucky] // 2, sizes[unlucky] - 3), other: randint(3, sizes[other] // 3)} for w in telling]
let:
  classes: ["spam", "ham"]
  typical: {"spam": ["casino", "prize", "loan", "discount"], "ham": ["meeting", "thesis", "dinner", "seminar"]}
  other: classes[1 - classes.index(unlucky)]
  mail: "[telling[0], rare, telling[1]]"
  seen: table(mail, classes, [[by[c] for c in classes] for by in [telling_counts[0], rare_counts, telling_counts[1]]], "word")
  priors: proportions(sizes)
  raw: add_k_table(seen, sizes, 2, 0)
require:
  - max(smoothed_scores.values()) > 1.1 * min(smoothed_scores.values())
text:
  en: |
    A Naive Bayes spam filter was trained on {{ sizes["spam"] }} spam emails and {{ sizes["ham"] }} ham (wanted)
    emails. It has three features: whether an email contains each of three words. The table shows how many
    training emails contain each word.

    {{ seen }}

    A new email contains all three words.
  de: |
    Ein Naive-Bayes-Spamfilter wurde mit {{ sizes["spam"] }} Spam-Mails und {{ sizes["ham"] }} Ham-Mails
    (erwünschter Post) trainiert. Seine Merkmale geben für drei Wörter an, ob sie in einer Mail vorkommen. Die
    Tabelle zeigt, in wie vielen Trainingsmails das der Fall ist.

    {{ seen }}

    Eine neue Mail enthält alle drei Wörter.
conventions:
  en: >-
    A class's score is its prior times its likelihoods. *The lecture's rule* replaces a likelihood
    $\frac{x}{N}$ by $\frac{x + 1}{N + 1}$, where $x$ of the class's $N$ emails have the feature value. Priors are
    not smoothed.
  de: >-
    Der Score einer Klasse ist das Produkt aus $p(c)$ und den bedingten Wahrscheinlichkeiten der Merkmale. *Die Regel aus der
    Vorlesung* ersetzt eine bedingte Wahrscheinlichkeit $\frac{x}{N}$ durch $\frac{x + 1}{N + 1}$; dabei haben $x$
    der $N$ Mails der Klasse den Merkmalswert. $p(c)$ wird nicht geglättet.
steps:
  unsmoothed_scores:
    ask:
      en: Compute the score of each class for the new email, without smoothing.
      de: Berechnen Sie für die neue Mail den Score jeder Klasse, ohne Glättung.
    value: "{c: priors[c] * prod([seen[w, c] / sizes[c] for w in mail]) for c in classes}"
    symbol: s(c)
    formula: 'p(c) \prod_w p(w \mid c)'
    explain:
      en: One factor of 0 makes the whole product 0, however strongly the other words point to {{ unlucky }}.
      de: Ein einziger Faktor 0 macht das ganze Produkt zu 0, so deutlich die anderen Wörter auch für {{ unlucky }} sprechen.
    mistakes:
      prior_forgotten:
        value: "multinomial_scores({c: 1 for c in classes}, raw, mail)"
        credit: 0.5
        say:
          en: The prior is missing. The two classes are not equally common.
          de: Der Faktor $p(c)$ fehlt. Die beiden Klassen sind nicht gleich häufig.
      zero_skipped:
        value: "{c: priors[c] * prod([raw[w, c] for w in mail if raw[w, c] > 0]) for c in classes}"
        credit: 0.5
        say:
          en: You left out the word that a class has never seen. Its likelihood is a factor like any other.
          de: Sie haben das Wort ausgelassen, das in einer Klasse nie vorkam. Seine Wahrscheinlichkeit ist ein Faktor wie jeder andere.
  smoothed_likelihoods:
    ask:
      en: Estimate $p(w \mid c)$, the probability that an email of class $c$ contains the word $w$, by the lecture's rule.
      de: Schätzen Sie mit der Regel aus der Vorlesung $p(w \mid c)$, die Wahrscheinlichkeit, dass eine Mail der Klasse $c$ das Wort $w$ enthält.
    value: lecture_rule_table(seen, sizes)
    points: 2
    symbol: 'p(w \mid c)'
    formula: '\frac{x + 1}{N + 1}'
    working: >-
      \begin{pmatrix} {% for w in mail %} {% for c in classes %}
      \frac{ {{ seen[w, c] }} + 1}{ {{ sizes[c] }} + 1}
      {% if not loop.last %} & {% endif %} {% endfor %} {% if not loop.last %} \\ {% endif %} {% endfor %} \end{pmatrix}
    explain:
      en: The rule applies to every cell, not only to the zero.
      de: Die Regel gilt für jede Zelle, nicht nur für die Null.
    mistakes:
      only_zero_smoothed:
        value: table(mail, classes, [[raw[w, c] if seen[w, c] else lecture_rule(0, sizes[c]) for c in classes] for w in mail])
        credit: 0.25
        say:
          en: You changed only the zero. Smoothing treats all counts alike.
          de: Sie haben nur die Null verändert. Eine Glättung behandelt alle Anzahlen gleich.
      denominator_unchanged:
        value: table(mail, classes, [[(seen[w, c] + 1) / sizes[c] for c in classes] for w in mail])
        say:
          en: The rule acts as if the class had one more email, so the denominator grows too.
          de: Die Regel tut so, als hätte die Klasse eine Mail mehr; also wächst auch der Nenner.
      add_one_instead:
        value: add_k_table(seen, sizes, 2, 1)
        credit: 0.5
        say:
          en: That is add-one smoothing over the values “present” and “absent”. The lecture's rule has another denominator.
          de: Das ist die Add-1-Glättung über die Werte „kommt vor“ und „kommt nicht vor“. Die Regel aus der Vorlesung hat einen anderen Nenner.
  smoothed_scores:
    ask:
      en: Compute the two scores again with these estimates.
      de: Berechnen Sie die beiden Scores mit diesen Schätzungen noch einmal.
    value: "{c: priors[c] * prod([smoothed_likelihoods[w, c] for w in mail]) for c in classes}"
    points: 2
    symbol: s(c)
    formula: 'p(c) \prod_w p(w \mid c)'
    mistakes:
      prior_forgotten:
        value: "multinomial_scores({c: 1 for c in classes}, smoothed_likelihoods, mail)"
        credit: 0.25
        say:
          en: The prior is missing. The two classes are not equally common.
          de: Der Faktor $p(c)$ fehlt. Die beiden Klassen sind nicht gleich häufig.
  smoothed_class:
    ask:
      en: Which class does the smoothed filter predict?
      de: Welche Klasse sagt der geglättete Filter vorher?
    value: argmax(smoothed_scores)
    options: classes
    symbol: '\hat{c}'
    formula: '\arg\max_c s(c)'
    working: ""
    explain:
      en: >-
        Without smoothing, the word “{{ rare }}” alone ruled out {{ unlucky }}. Now all three words have a say,
        {% if smoothed_class == unlucky %}and the decision changes.{% else %}though here the decision stays the same.{% endif %}
      de: >-
        Ohne Glättung hat allein das Wort „{{ rare }}“ die Klasse {{ unlucky }} ausgeschlossen. Jetzt zählen alle drei Wörter,
        {% if smoothed_class == unlucky %}und die Entscheidung ändert sich.{% else %}auch wenn die Entscheidung hier dieselbe bleibt.{% endif %}
  p_word_absent:
    ask:
      en: By the lecture's rule, what is the probability that a {{ other }} email does *not* contain “{{ rare }}”?
      de: Mit welcher Wahrscheinlichkeit enthält eine {{ other }}-Mail das Wort „{{ rare }}“ *nicht*, geschätzt nach der Regel aus der Vorlesung?
    value: lecture_rule(sizes[other] - seen[rare, other], sizes[other])
    symbol: 'p(\neg {{ rare }} \mid {{ other }})'
    formula: '\frac{x + 1}{N + 1}'
    working: '\frac{ {{ sizes[other] - seen[rare, other] }} + 1}{ {{ sizes[other] }} + 1}'
    explain:
      en: Here $x$ is the number of emails without the word, ${{ sizes[other] }} - {{ seen[rare, other] }}$.
      de: Hier ist $x$ die Zahl der Mails ohne das Wort, also ${{ sizes[other] }} - {{ seen[rare, other] }}$.
    mistakes:
      complement_of_estimate:
        value: 1 - smoothed_likelihoods[rare, other]
        credit: 0.5
        say:
          en: You took the complement of your earlier estimate. Apply the rule to the number of emails without the word, and compare.
          de: Sie haben die Gegenwahrscheinlichkeit Ihrer früheren Schätzung gebildet. Wenden Sie die Regel auf die Zahl der Mails ohne das Wort an und vergleichen Sie.
  lecture_rule_flaw:
    ask:
      en: >-
        Add up your two smoothed estimates for a {{ other }} email, with and without “{{ rare }}”. What is wrong
        with the result, and how would you fix the rule?
      de: >-
        Addieren Sie Ihre beiden geglätteten Schätzungen für eine {{ other }}-Mail mit und ohne „{{ rare }}“. Was
        stimmt am Ergebnis nicht, und wie würden Sie die Regel verbessern?
    rubric:
      en: >-
        Half a point for seeing that the sum is above 1, so that the estimates are no probability distribution.
        Half a point for the denominator $N + 2$, or for normalising in another way.
      de: >-
        Ein halber Punkt für die Beobachtung, dass die Summe größer als 1 ist, die Schätzungen also keine
        Verteilung bilden. Ein halber Punkt für den Nenner $N + 2$ oder eine andere Normierung.
    answer:
      en: >-
        The sum is {{ sizes[other] + 2 }}/{{ sizes[other] + 1 }}, but it should be 1, as an email either contains the
        word or does not. The rule adds 1 to both counts and only 1 to their total. The denominator should be $N + 2$.
      de: >-
        Die Summe ist {{ sizes[other] + 2 }}/{{ sizes[other] + 1 }}, müsste aber 1 sein, denn eine Mail enthält das
        Wort oder nicht. Die Regel erhöht beide Anzahlen um 1, ihre Summe aber nur um 1. Im Nenner müsste $N + 2$ stehen.
