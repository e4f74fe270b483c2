title: {en: Bayes' rule and the base rate, de: Der Satz von Bayes und die Basisrate}
topic: probability
notation: decimals
symbols:
  base_rate: p(F)
  hit_rate: 'p(W \mid F)'
  false_alarm_rate: 'p(W \mid \overline{F})'
draw:
  base_rate: randint(2, 14) / 100
  hit_rate: randint(75, 98) / 100
  false_alarm_rate: randint(2, 15) / 100
require:
  # Otherwise 1 - p(W|F) and p(W|not F), or the base rate and a false alarm, could not be told apart.
  - len({base_rate, false_alarm_rate, 1 - hit_rate}) == 3
text:
  en: |
    In an online shop, {{ base_rate | percent }} of all reviews are fake (event $F$). A detector shows a warning
    (event $W$) for {{ hit_rate | percent }} of the fake reviews, but also for {{ false_alarm_rate | percent }}
    of the genuine ones. One review is picked at random.
  de: |
    In einem Onlineshop sind {{ base_rate | percent }} aller Bewertungen gefälscht (Ereignis $F$). Ein Detektor
    zeigt bei {{ hit_rate | percent }} der gefälschten Bewertungen eine Warnung (Ereignis $W$), aber auch bei
    {{ false_alarm_rate | percent }} der echten. Eine Bewertung wird zufällig ausgewählt.
conventions:
  en: $\overline{F}$ is the complement of $F$, here a genuine review.
  de: $\overline{F}$ ist das Gegenereignis zu $F$, hier also eine echte Bewertung.
steps:
  p_fake_and_warning:
    ask:
      en: What is the probability that the review is fake and gets a warning?
      de: Mit welcher Wahrscheinlichkeit ist die Bewertung gefälscht und bekommt eine Warnung?
    value: base_rate * hit_rate
    symbol: p(F, W)
    mistakes:
      conditional_for_joint:
        value: hit_rate
        say:
          en: That is $p(W \mid F)$, which takes for granted that the review is fake. First it has to be.
          de: Das ist $p(W \mid F)$ und setzt voraus, dass die Bewertung gefälscht ist. Das muss aber erst einmal der Fall sein.
  p_genuine_and_warning:
    ask:
      en: What is the probability that it is genuine and gets a warning all the same?
      de: Mit welcher Wahrscheinlichkeit ist sie echt und bekommt trotzdem eine Warnung?
    value: (1 - base_rate) * false_alarm_rate
    symbol: 'p(\overline{F}, W)'
    mistakes:
      conditional_for_joint:
        value: false_alarm_rate
        say:
          en: That is the share of warnings among the genuine reviews. The question is about all reviews.
          de: Das ist der Anteil der Warnungen unter den echten Bewertungen. Gefragt ist nach allen Bewertungen.
      wrong_complement:
        value: (1 - base_rate) * (1 - hit_rate)
        say:
          en: $1 - p(W \mid F)$ is the share of fakes that the detector misses. It says nothing about genuine reviews.
          de: $1 - p(W \mid F)$ ist der Anteil der Fälschungen, die der Detektor übersieht. Über echte Bewertungen sagt er nichts.
  p_warning:
    ask:
      en: What is the probability of a warning?
      de: Wie groß ist die Wahrscheinlichkeit einer Warnung?
    value: p_fake_and_warning + p_genuine_and_warning
    symbol: p(W)
    explain:
      en: A review with a warning is either fake or genuine, never both, so the two probabilities add up.
      de: Eine Bewertung mit Warnung ist entweder gefälscht oder echt, also addieren sich die beiden Wahrscheinlichkeiten.
    mistakes:
      rates_added:
        value: hit_rate + false_alarm_rate
        say:
          en: These two rates refer to groups of different sizes. Weight each by the share of its group.
          de: Die beiden Raten beziehen sich auf verschieden große Gruppen. Gewichten Sie jede mit dem Anteil ihrer Gruppe.
  p_fake_given_warning:
    ask:
      en: The detector shows a warning. What is the probability that the review is fake?
      de: Der Detektor zeigt eine Warnung. Mit welcher Wahrscheinlichkeit ist die Bewertung gefälscht?
    value: p_fake_and_warning / p_warning
    points: 2
    symbol: 'p(F \mid W)'
    explain:
      en: >-
        Think of ten thousand reviews: {{ int(10000 * p_fake_and_warning) }} fake ones and
        {{ int(10000 * p_genuine_and_warning) }} genuine ones get a warning.
      de: >-
        Stellen Sie sich zehntausend Bewertungen vor: {{ int(10000 * p_fake_and_warning) }} gefälschte und
        {{ int(10000 * p_genuine_and_warning) }} echte bekommen eine Warnung.
    mistakes:
      turned_round:
        value: hit_rate
        say:
          en: That is $p(W \mid F)$. Here the warning is what you know, and the fake is what you ask about.
          de: Das ist $p(W \mid F)$. Hier ist die Warnung bekannt, und gefragt ist nach der Fälschung.
      base_rate_ignored:
        value: hit_rate / (hit_rate + false_alarm_rate)
        say:
          en: That would hold if half of all reviews were fake. The base rate has to enter.
          de: Das gälte, wenn die Hälfte aller Bewertungen gefälscht wäre. Die Basisrate muss in die Rechnung eingehen.
      joint_for_conditional:
        value: p_fake_and_warning
        say:
          en: That is the joint probability. Only the reviews with a warning are still in question.
          de: Das ist die gemeinsame Wahrscheinlichkeit. Infrage kommen nur noch die Bewertungen mit Warnung.
  p_fake_given_no_warning:
    ask:
      en: Another review gets no warning. What is the probability that it is fake?
      de: Eine andere Bewertung bekommt keine Warnung. Mit welcher Wahrscheinlichkeit ist sie gefälscht?
    value: base_rate * (1 - hit_rate) / (1 - p_warning)
    routes:
      - (base_rate - p_fake_and_warning) / (1 - p_warning)
    symbol: 'p(F \mid \overline{W})'
    mistakes:
      complement_of_condition:
        value: 1 - p_fake_given_warning
        say:
          en: That is $p(\overline{F} \mid W)$. Taking 1 minus a probability negates the event, never the condition.
          de: Das ist $p(\overline{F} \mid W)$. „1 minus“ verneint das Ereignis, nie die Bedingung.
      turned_round:
        value: 1 - hit_rate
        say:
          en: That is $p(\overline{W} \mid F)$, the share of fakes that slip through. Apply Bayes' rule to it.
          de: Das ist $p(\overline{W} \mid F)$, der Anteil der übersehenen Fälschungen. Wenden Sie darauf den Satz von Bayes an.
  base_rate_explanation:
    ask:
      en: >-
        The shop wants to delete every review that gets a warning, “since the detector finds
        {{ hit_rate | percent }} of the fakes”. Explain in two or three sentences what this overlooks.
      de: >-
        Der Shop will jede Bewertung mit Warnung löschen, „weil der Detektor {{ hit_rate | percent }} der
        Fälschungen findet“. Erklären Sie in zwei bis drei Sätzen, was dabei übersehen wird.
    points: 2
    rubric:
      en: >-
        One point for telling $p(W \mid F)$ from $p(F \mid W)$, in symbols or in words. One point for the cause:
        genuine reviews are far more common, so even a low rate of false alarms makes up many of the warnings.
      de: >-
        Ein Punkt für die Unterscheidung von $p(W \mid F)$ und $p(F \mid W)$, in Symbolen oder Worten. Ein Punkt für
        die Ursache: Echte Bewertungen sind viel häufiger, daher machen auch seltene Fehlalarme viele Warnungen aus.
    answer:
      en: >-
        The shop quotes how often a fake gets a warning, but what matters is how often a warning means a fake.
        Genuine reviews are far more common, so even a low rate of false alarms makes up many of the warnings:
        about {{ round(100 * (1 - p_fake_given_warning)) }} of every 100 deleted reviews would be genuine.
      de: >-
        Der Shop nennt, wie oft eine Fälschung eine Warnung bekommt; entscheidend ist aber, wie oft hinter einer
        Warnung eine Fälschung steckt. Echte Bewertungen sind viel häufiger, daher machen auch seltene Fehlalarme
        viele der Warnungen aus: Von 100 gelöschten Bewertungen wären etwa
        {{ round(100 * (1 - p_fake_given_warning)) }} echt.
