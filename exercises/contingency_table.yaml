title: {en: Reading a contingency table, de: Eine Kontingenztafel lesen}
topic: probability
notation: fractions
words:
  email: {de: E-Mail}
  chat: {de: Chat}
  letter: {de: Brief}
  English: {de: Englisch}
  German: {de: Deutsch}
  channel: {de: Kanal}
  language: {de: Sprache}
draw:
  messages: random_table(["email", "chat", "letter"], ["English", "German"], 4, 45, "channel", "language")
  way: choice(messages.rows)
  tongue: choice(messages.columns)
text:
  en: |
    A help desk has counted one day's messages by channel and by language. One of these messages is picked
    at random.

    {{ messages }}
  de: |
    Ein Kundendienst hat die Nachrichten eines Tages nach Kanal und Sprache gezählt. Eine dieser Nachrichten
    wird zufällig ausgewählt.

    {{ messages }}
conventions:
  en: $p(A, B)$ is the probability that both hold, and $p(A \mid B)$ that of $A$ given $B$.
  de: $p(A, B)$ ist die Wahrscheinlichkeit, dass beides zutrifft, $p(A \mid B)$ die von $A$ unter der Bedingung $B$.
steps:
  n_messages:
    ask:
      en: How many messages are there in all?
      de: Wie viele Nachrichten sind es insgesamt?
    value: total(messages)
    symbol: N
    formula: ""
    working: "{% for line in messages.cells %}{{ line[0] }} + {{ line[1] }}{% if not loop.last %} + {% endif %}{% endfor %}"
  joint_table:
    ask:
      en: Turn the counts into the table of joint probabilities.
      de: Machen Sie aus den Anzahlen die Tabelle der gemeinsamen Wahrscheinlichkeiten.
    value: table(messages.rows, messages.columns, [[x / n_messages for x in line] for line in messages.cells], "channel", "language")
    points: 2
    symbol:
      en: 'p(\text{channel}, \text{language})'
      de: 'p(\text{Kanal}, \text{Sprache})'
    formula:
      en: '\frac{\text{count}(\text{channel}, \text{language})}{N}'
      de: '\frac{\text{Anzahl}(\text{Kanal}, \text{Sprache})}{N}'
    working: >-
      \begin{pmatrix} {% for r in messages.rows %} {% for c in messages.columns %}
      \frac{ {{ messages[r, c] }} }{ {{ n_messages }} }
      {% if not loop.last %} & {% endif %} {% endfor %} {% if not loop.last %} \\ {% endif %} {% endfor %} \end{pmatrix}
    explain:
      en: Every count is divided by $N = {{ n_messages }}$, so the six cells add up to 1.
      de: Jede Anzahl wird durch $N = {{ n_messages }}$ geteilt; die sechs Zellen ergeben also zusammen 1.
    mistakes:
      divided_by_row_sums:
        value: normalize(messages, by="rows")
        say:
          en: Each of your rows adds up to 1, so these are conditional probabilities. Joint probabilities add up to 1 over the whole table.
          de: Bei Ihnen ergibt jede Zeile 1, das sind also bedingte Wahrscheinlichkeiten. Gemeinsame ergeben über die ganze Tabelle 1.
      divided_by_column_sums:
        value: normalize(messages, by="columns")
        say:
          en: Each of your columns adds up to 1, so these are conditional probabilities. Joint probabilities add up to 1 over the whole table.
          de: Bei Ihnen ergibt jede Spalte 1, das sind also bedingte Wahrscheinlichkeiten. Gemeinsame ergeben über die ganze Tabelle 1.
  p_language:
    ask:
      en: What is the probability that the message is in {{ tongue }}?
      de: Mit welcher Wahrscheinlichkeit ist die Nachricht auf {{ tongue }} geschrieben?
    value: column_sums(joint_table)[tongue]
    symbol: 'p({{ tongue }})'
    formula: "{% for r in messages.rows %}p({{ r }}, {{ tongue }}){% if not loop.last %} + {% endif %}{% endfor %}"
    working: '{% for r in messages.rows %}\frac{ {{ messages[r, tongue] }} }{ {{ n_messages }} }{% if not loop.last %} + {% endif %}{% endfor %}'
    mistakes:
      row_for_column:
        value: row_sums(joint_table)[way]
        say:
          en: That is the sum of a row, which belongs to a channel. A language has a column.
          de: Das ist die Summe einer Zeile und gehört zu einem Kanal. Eine Sprache steht in einer Spalte.
  p_channel:
    ask:
      en: What is the probability that it came by {{ way }}?
      de: Mit welcher Wahrscheinlichkeit kam sie per {{ way }}?
    value: row_sums(joint_table)[way]
    symbol: 'p({{ way }})'
    formula: "{% for c in messages.columns %}p({{ way }}, {{ c }}){% if not loop.last %} + {% endif %}{% endfor %}"
    working: '{% for c in messages.columns %}\frac{ {{ messages[way, c] }} }{ {{ n_messages }} }{% if not loop.last %} + {% endif %}{% endfor %}'
    mistakes:
      one_cell_only:
        value: joint_table[way, tongue]
        say:
          en: That is a single cell. The message may be in either language.
          de: Das ist eine einzelne Zelle. Die Nachricht kann in jeder der beiden Sprachen geschrieben sein.
  p_channel_given_language:
    ask:
      en: The message turns out to be in {{ tongue }}. What is now the probability that it came by {{ way }}?
      de: Die Nachricht ist auf {{ tongue }} geschrieben. Mit welcher Wahrscheinlichkeit kam sie dann per {{ way }}?
    value: joint_table[way, tongue] / p_language
    points: 2
    symbol: 'p({{ way }} \mid {{ tongue }})'
    formula: '\frac{p({{ way }}, {{ tongue }})}{p({{ tongue }})}'
    working: '\frac{ {{ messages[way, tongue] }} / {{ n_messages }} }{ {{ column_sums(messages)[tongue] }} / {{ n_messages }} }'
    explain:
      en: >-
        $N$ cancels: of the {{ column_sums(messages)[tongue] }} messages in {{ tongue }},
        {{ messages[way, tongue] }} came by {{ way }}.
      de: >-
        $N$ kürzt sich heraus: Von den {{ column_sums(messages)[tongue] }} Nachrichten auf {{ tongue }} kamen
        {{ messages[way, tongue] }} per {{ way }}.
    mistakes:
      joint_for_conditional:
        value: joint_table[way, tongue]
        say:
          en: That is the joint probability. Once the language is known, only the messages in that language count.
          de: Das ist die gemeinsame Wahrscheinlichkeit. Sobald die Sprache bekannt ist, zählen nur noch die Nachrichten in dieser Sprache.
      turned_round:
        value: joint_table[way, tongue] / p_channel
        say:
          en: That is $p({{ tongue }} \mid {{ way }})$. What is already known belongs in the denominator.
          de: Das ist $p({{ tongue }} \mid {{ way }})$. In den Nenner gehört das, was schon bekannt ist.
  p_language_given_channel:
    ask:
      en: Use Bayes' rule and your last three results to find $p({{ tongue }} \mid {{ way }})$.
      de: Berechnen Sie $p({{ tongue }} \mid {{ way }})$ mit dem Satz von Bayes aus Ihren letzten drei Ergebnissen.
    value: p_channel_given_language * p_language / p_channel
    routes:
      - joint_table[way, tongue] / p_channel
    points: 2
    symbol: 'p({{ tongue }} \mid {{ way }})'
    explain:
      en: >-
        The table confirms it: of the {{ row_sums(messages)[way] }} messages that came by {{ way }},
        {{ messages[way, tongue] }} are in {{ tongue }}.
      de: >-
        Die Tabelle bestätigt das: Von den {{ row_sums(messages)[way] }} Nachrichten per {{ way }} sind
        {{ messages[way, tongue] }} auf {{ tongue }} geschrieben.
    mistakes:
      turned_round:
        value: p_channel_given_language
        say:
          en: $p(A \mid B)$ and $p(B \mid A)$ are different things. Bayes' rule turns one into the other.
          de: $p(A \mid B)$ und $p(B \mid A)$ sind nicht dasselbe. Der Satz von Bayes rechnet das eine in das andere um.
      marginals_swapped:
        value: p_channel_given_language * p_channel / p_language
        say:
          en: The two marginal probabilities have changed places. The numerator should come out as the joint probability.
          de: Die beiden Randwahrscheinlichkeiten sind vertauscht. Im Zähler muss sich die gemeinsame Wahrscheinlichkeit ergeben.
      not_divided:
        value: p_channel_given_language * p_language
        say:
          en: That is only the numerator of Bayes' rule, the joint probability.
          de: Das ist nur der Zähler im Satz von Bayes, also die gemeinsame Wahrscheinlichkeit.
