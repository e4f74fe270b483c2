title: {en: "Naive Bayes: learning by counting", de: "Naive Bayes: Lernen durch Zählen"}
topic: naive_bayes
words:
  spam: {de: Spam}
  ham: {de: Ham}
  short: {de: kurz}
  medium: {de: mittel}
  long: {de: lang}
  known: {de: bekannt}
  unknown: {de: unbekannt}
  length: {de: Länge}
  sender: {de: Absender}
  class: {de: Klasse}
  mail: {en: email, de: Mail}
draw:
  sizes: dict(zip(classes, sample(range(6, 11), 2)))
  mails: random_dataset([lengths, senders], sizes, 1)
  asked_sender: choice(senders)
  asked_class: choice(classes)
let:
  classes: ["spam", "ham"]
  lengths: ["short", "medium", "long"]
  senders: ["known", "unknown"]
  n: len(mails)
text:
  en: |
    A Naive Bayes classifier is to tell spam from ham (wanted email) by two features: an email's length, and
    whether its sender is known. These {{ n }} emails are the training data.

    {{ table(range(1, n + 1), ["length", "sender", "class"], mails, "mail") }}
  de: |
    Ein Naive-Bayes-Klassifikator soll Spam von Ham (erwünschter Post) unterscheiden, und zwar an zwei
    Merkmalen: der Länge einer Mail und daran, ob ihr Absender bekannt ist. Diese {{ n }} Mails sind die
    Trainingsdaten.

    {{ table(range(1, n + 1), ["length", "sender", "class"], mails, "mail") }}
conventions:
  en: A feature's table has a row for each value and a column for each class. Estimate by relative frequency, without smoothing.
  de: Die Tabelle eines Merkmals hat eine Zeile je Wert und eine Spalte je Klasse. Schätzen Sie mit relativen Häufigkeiten, ohne Glättung.
steps:
  length_counts:
    ask:
      en: Make the count table for the feature *length*.
      de: Erstellen Sie die Häufigkeitstabelle für das Merkmal *Länge*.
    value: count_table([(m[0], m[2]) for m in mails], lengths, classes)
    points: 2
    symbol: {en: '\text{count}(f, c)', de: '\text{Anzahl}(f, c)'}
    formula: ""
    working: ""
    explain:
      en: Each email adds 1 to exactly one cell, so the cells add up to {{ n }}.
      de: Jede Mail erhöht genau eine Zelle um 1; die Zellen ergeben also zusammen {{ n }}.
  sender_counts:
    ask:
      en: Make the count table for the feature *sender*.
      de: Erstellen Sie die Häufigkeitstabelle für das Merkmal *Absender*.
    value: count_table([(m[1], m[2]) for m in mails], senders, classes)
    symbol: {en: '\text{count}(f, c)', de: '\text{Anzahl}(f, c)'}
    formula: ""
    working: ""
    explain:
      en: "As a check, the columns have the same sums as before: {{ sizes['spam'] }} and {{ sizes['ham'] }}."
      de: "Zur Kontrolle: Die Spalten haben dieselben Summen wie zuvor, {{ sizes['spam'] }} und {{ sizes['ham'] }}."
  mail_priors:
    ask:
      en: Estimate the prior $p(c)$ of each class.
      de: Schätzen Sie die A-priori-Wahrscheinlichkeit $p(c)$ jeder Klasse.
    value: "{c: column_sums(length_counts)[c] / total(length_counts) for c in classes}"
    symbol: p(c)
    formula: '\frac{N_c}{N}'
    explain:
      en: Of the $N = {{ n }}$ emails, {{ sizes['spam'] }} are spam and {{ sizes['ham'] }} are ham.
      de: Von den $N = {{ n }}$ Mails sind {{ sizes['spam'] }} Spam und {{ sizes['ham'] }} Ham.
    mistakes:
      uniform_prior:
        value: "{c: 1 / 2 for c in classes}"
        say:
          en: The classes are not equally common in the training data, and the prior is there to say so.
          de: Die Klassen sind in den Trainingsdaten nicht gleich häufig, und genau das soll $p(c)$ ausdrücken.
  length_likelihoods:
    ask:
      en: Turn your first table into the table of the likelihoods $p(\text{length} \mid c)$.
      de: Machen Sie aus Ihrer ersten Tabelle die Tabelle der bedingten Wahrscheinlichkeiten $p(\text{Länge} \mid c)$.
    value: likelihood_table(length_counts)
    points: 2
    symbol: 'p(f \mid c)'
    formula: {en: '\frac{\text{count}(f, c)}{N_c}', de: '\frac{\text{Anzahl}(f, c)}{N_c}'}
    working: >-
      \begin{pmatrix} {% for f in lengths %} {% for c in classes %}
      \frac{ {{ length_counts[f, c] }} }{ {{ sizes[c] }} }
      {% if not loop.last %} & {% endif %} {% endfor %} {% if not loop.last %} \\ {% endif %} {% endfor %} \end{pmatrix}
    explain:
      en: Each count is divided by the sum of its column, {{ sizes['spam'] }} for spam and {{ sizes['ham'] }} for ham. Each column then adds up to 1.
      de: Jede Anzahl wird durch ihre Spaltensumme geteilt, bei Spam durch {{ sizes['spam'] }} und bei Ham durch {{ sizes['ham'] }}. Jede Spalte ergibt dann 1.
    mistakes:
      row_for_column_sums:
        value: normalize(length_counts, by="rows")
        credit: 0.25
        say:
          en: You divided by the row sums, which gives $p(c \mid f)$. The class is the condition, so each class's probabilities must add up to 1.
          de: Sie haben durch die Zeilensummen geteilt und so $p(c \mid f)$ erhalten. Bedingung ist die Klasse, also müssen die Werte jeder Klasse 1 ergeben.
      joint_for_conditional:
        value: normalize(length_counts)
        credit: 0.25
        say:
          en: Dividing by the number of all emails gives $p(f, c)$. Given a class, only that class's emails count.
          de: Wenn Sie durch die Zahl aller Mails teilen, erhalten Sie $p(f, c)$. Ist die Klasse gegeben, zählen nur die Mails dieser Klasse.
      one_denominator_for_both:
        value: 'add_k_table(length_counts, {c: column_sums(length_counts)["spam"] for c in classes}, 3, 0)'
        credit: 0.5
        say:
          en: You divided both columns by the number of spam emails. Each class has a denominator of its own.
          de: Sie haben beide Spalten durch die Zahl der Spam-Mails geteilt. Jede Klasse hat ihren eigenen Nenner.
  p_sender_given_class:
    ask:
      en: What is the probability that the sender of a {{ asked_class }} email is {{ asked_sender }}?
      de: Mit welcher Wahrscheinlichkeit ist der Absender einer {{ asked_class }}-Mail {{ asked_sender }}?
    value: conditional(sender_counts, asked_sender, asked_class)
    symbol: 'p({{ asked_sender }} \mid {{ asked_class }})'
    formula:
      en: '\frac{\text{count}({{ asked_sender }}, {{ asked_class }})}{N_{ {{ asked_class }} }}'
      de: '\frac{\text{Anzahl}({{ asked_sender }}, {{ asked_class }})}{N_{ {{ asked_class }} }}'
    working: '\frac{ {{ sender_counts[asked_sender, asked_class] }} }{ {{ sizes[asked_class] }} }'
    mistakes:
      turned_round:
        value: conditional(sender_counts, asked_class, asked_sender)
        say:
          en: That is $p({{ asked_class }} \mid {{ asked_sender }})$. What is given here is the class.
          de: Das ist $p({{ asked_class }} \mid {{ asked_sender }})$. Gegeben ist hier die Klasse.
      joint_for_conditional:
        value: joint(sender_counts, asked_sender, asked_class)
        say:
          en: That is the share among all emails. The question is about the emails of one class only.
          de: Das ist der Anteil an allen Mails. Gefragt ist nur nach den Mails einer Klasse.
