title: {en: Bayes' rule as a formula, de: Der Satz von Bayes als Formel}
topic: probability
notation: decimals
symbols:
  hit_rate: h
  false_alarm_rate: f
draw:
  hit_rate: randint(55, 98) / 100
  false_alarm_rate: randint(2, 35) / 100
text:
  en: |
    A share $b$ of all essays is copied (event $C$). A detector shows a warning (event $W$) for a share $h$ of
    the copied essays, and for a share $f$ of the others.
  de: |
    Ein Anteil $b$ aller Aufsätze ist abgeschrieben (Ereignis $C$). Ein Detektor zeigt bei einem Anteil $h$ der
    abgeschriebenen Aufsätze eine Warnung (Ereignis $W$), und bei einem Anteil $f$ der übrigen.
steps:
  warning_formula:
    ask:
      en: Give $p(W)$ in terms of $b$, $h$ and $f$.
      de: Geben Sie $p(W)$ in Abhängigkeit von $b$, $h$ und $f$ an.
    variables: &shares
      b: randint(1, 99) / 100
      h: randint(1, 99) / 100
      f: randint(1, 99) / 100
    value: b * h + (1 - b) * f
    symbol: p(W)
    mistakes:
      rates_added:
        value: h + f
        say:
          en: The two rates refer to groups of different sizes. Weight each by the share of its group.
          de: Die beiden Raten beziehen sich auf verschieden große Gruppen. Gewichten Sie jede mit dem Anteil ihrer Gruppe.
      false_alarms_left_out:
        value: b * h
        say:
          en: That is $p(C, W)$. Essays that are not copied get warnings too.
          de: Das ist $p(C, W)$. Auch Aufsätze, die nicht abgeschrieben sind, bekommen Warnungen.
  posterior_formula:
    ask:
      en: Give $p(C \mid W)$ in terms of $b$, $h$ and $f$.
      de: Geben Sie $p(C \mid W)$ in Abhängigkeit von $b$, $h$ und $f$ an.
    variables: *shares
    value: b * h / warning_formula
    points: 2
    symbol: 'p(C \mid W)'
    mistakes:
      base_rate_left_out:
        value: h / (h + f)
        say:
          en: That holds only if half of all essays are copied. The base rate $b$ has to come in.
          de: Das gilt nur, wenn die Hälfte aller Aufsätze abgeschrieben ist. Die Basisrate $b$ muss vorkommen.
      turned_round:
        value: h
        say:
          en: That is $p(W \mid C)$. Here the warning is what you know.
          de: Das ist $p(W \mid C)$. Hier ist die Warnung das, was Sie wissen.
  even_odds_base_rate:
    ask:
      en: Let $h = {{ hit_rate }}$ and $f = {{ false_alarm_rate }}$. For which $b$ is exactly half of all warnings right?
      de: Es sei $h = {{ hit_rate }}$ und $f = {{ false_alarm_rate }}$. Für welches $b$ trifft genau die Hälfte aller Warnungen zu?
    value: false_alarm_rate / (hit_rate + false_alarm_rate)
    symbol: b
    explain:
      en: Right and false warnings must be equally likely, so solve $b \, h = (1 - b) \, f$ for $b$.
      de: Richtige und falsche Warnungen müssen gleich wahrscheinlich sein. Lösen Sie also $b \, h = (1 - b) \, f$ nach $b$ auf.
    mistakes:
      odds:
        value: false_alarm_rate / hit_rate
        say:
          en: These are the odds $b / (1 - b)$. Turn them into a probability.
          de: Das ist das Verhältnis $b / (1 - b)$. Rechnen Sie es in eine Wahrscheinlichkeit um.
