title: {en: What Naive Bayes assumes, de: Was Naive Bayes annimmt}
topic: naive_bayes
words:
  spam: {de: Spam}
  ham: {de: Ham}
  offer: {de: Angebot}
  meeting: {de: Termin}
  free: {de: gratis}
  invoice: {de: Rechnung}
  other words: {de: andere Wörter}
draw:
  in_spam: '[randint(4, 30) for _ in range(4)] + [randint(150, 250)]'
  in_ham: '[randint(10, 70) for _ in range(4)] + [randint(400, 700)]'
let:
  listed: '["offer", "meeting", "free", "invoice"]'
  counts: table(["spam", "ham"], listed + ["other words"], [in_spam, in_ham])
  ratio: '{w: counts["spam", w] / sum(in_spam) / (counts["ham", w] / sum(in_ham)) for w in listed}'
require:
  - 0 < sum(ratio[w] > 1 for w in listed) < 4
  - all(abs(ratio[w] - 1) > 0.1 for w in listed)
  # Otherwise comparing the bare counts would do.
  - any((ratio[w] > 1) != (counts["spam", w] > counts["ham", w]) for w in listed)
text:
  en: |
    A multinomial Naive Bayes classifier is trained on these token counts, without smoothing.

    {{ counts }}
  de: |
    Ein multinomialer Naive-Bayes-Klassifikator wird ohne Glättung auf diesen Token-Häufigkeiten trainiert.

    {{ counts }}
steps:
  naive_assumption:
    ask:
      en: What does the model assume of the words $w_1$ and $w_2$ of a mail of class $c$?
      de: Was nimmt das Modell über die Wörter $w_1$ und $w_2$ einer Mail der Klasse $c$ an?
    choices:
      given_the_class: $p(w_1, w_2 \mid c) = p(w_1 \mid c) \, p(w_2 \mid c)$
      outright:
        text: $p(w_1, w_2) = p(w_1) \, p(w_2)$
        say:
          en: Over all mails the words do depend on each other, since one hints at the class and so at the other.
          de: Über alle Mails hängen die Wörter durchaus voneinander ab, denn das eine deutet auf die Klasse und damit auf das andere.
      of_the_class:
        text: $p(w_1 \mid c) = p(w_1)$
        say:
          en: Then no word would tell anything about the class.
          de: Dann würde kein Wort etwas über die Klasse verraten.
      posteriors:
        text: $p(c \mid w_1, w_2) = p(c \mid w_1) \, p(c \mid w_2)$
        say:
          en: These products do not add up to 1 over the classes, and they count the prior twice.
          de: Diese Produkte summieren sich über die Klassen nicht zu 1, und sie zählen die A-priori-Wahrscheinlichkeit doppelt.
    value: given_the_class
  spam_words:
    ask:
      en: One word is added to a mail. Which of these words make spam more likely than it was?
      de: Eine Mail wird um ein Wort ergänzt. Welche dieser Wörter machen Spam wahrscheinlicher als zuvor?
    choices:
      offer: {en: offer, de: Angebot}
      meeting: {en: meeting, de: Termin}
      free: {en: free, de: gratis}
      invoice: {en: invoice, de: Rechnung}
    value: '{w for w in listed if ratio[w] > 1}'
    points: 2
    explain:
      en: >-
        The word multiplies the odds of spam by $p(w \mid \text{spam}) / p(w \mid \text{ham})$. So compare its
        share of the {{ sum(in_spam) }} spam tokens with its share of the {{ sum(in_ham) }} ham tokens.
      de: >-
        Das Wort multipliziert die Chancen für Spam mit $p(w \mid \text{Spam}) / p(w \mid \text{Ham})$. Vergleichen Sie
        also seinen Anteil an den {{ sum(in_spam) }} Spam-Token mit seinem Anteil an den {{ sum(in_ham) }} Ham-Token.
