title:
  en: Moving the threshold
  de: Den Schwellenwert verschieben
topic: evaluation
notation: decimals
words:
  review: {de: Rezension}
  fake: {de: gefälscht}
  genuine: {de: echt}
  score: {de: Score}
  gold: {de: Gold}
  high: {de: hoch}
  low: {de: niedrig}
draw:
  # From the highest score down. Scores are odd hundredths, so none lies on a threshold.
  ranked_scores: sorted(sample(range(5, 98, 2), 12), reverse=True)
  n_high: randint(3, 5)
  n_low: randint(7, 9)
  top_errors: randint(1, (n_high - 1) // 2)
  middle_hits: randint(1, (n_low - n_high + 1) // 2)
  bottom_hits: randint(1, 2)
  ranked_gold: >-
    shuffled(["genuine"] * top_errors + ["fake"] * (n_high - top_errors))
    + shuffled(["fake"] * middle_hits + ["genuine"] * (n_low - n_high - middle_hits))
    + shuffled(["fake"] * bottom_hits + ["genuine"] * (12 - n_low - bottom_hits))
  ranks: shuffled(range(12))
let:
  high: (ranked_scores[n_high - 1] + ranked_scores[n_high]) // 4 * 2 / 100
  low: (ranked_scores[n_low - 1] + ranked_scores[n_low]) // 4 * 2 / 100
  reviews: table(range(1, 13), ["score", "gold"], [[ranked_scores[r] / 100, ranked_gold[r]] for r in ranks], "review")
  fakes: '{i for i in reviews.rows if reviews[i, "gold"] == "fake"}'
  flagged_low: '{i for i in reviews.rows if reviews[i, "score"] >= low}'
  hits_high: len(flagged_reviews & fakes)
  hits_low: len(flagged_low & fakes)
require:
  - pr_high[0] > pr_low[0]
  - abs(threshold_f1s["high"] - threshold_f1s["low"]) >= 0.02
text:
  en: |
    A model gives each product review a score, and flags the review as fake if the score reaches a threshold $t$.
    Two thresholds are under discussion: a *high* one, $t = {{ high }}$, and a *low* one, $t = {{ low }}$.

    {{ reviews }}
  de: |
    Ein Modell gibt jeder Produktrezension einen Score und markiert sie als gefälscht, wenn der Score einen Schwellenwert
    $t$ erreicht. Zur Wahl stehen ein *hoher* Schwellenwert, $t = {{ high }}$, und ein *niedriger*, $t = {{ low }}$.

    {{ reviews }}
conventions:
  en: The positive class is *fake*.
  de: Die positive Klasse ist *gefälscht*.
steps:
  flagged_reviews:
    ask:
      en: Which reviews are flagged at the high threshold? Give the set of their numbers.
      de: Welche Rezensionen werden beim hohen Schwellenwert markiert? Geben Sie die Menge ihrer Nummern an.
    value: '{i for i in reviews.rows if reviews[i, "score"] >= high}'
    symbol: M
    formula: '\{ i : s_i \geq t \}'
    working: '\{ i : s_i \geq {{ high }} \}'
    mistakes:
      only_true_positives:
        value: '{i for i in fakes if reviews[i, "score"] >= high}'
        say:
          en: The model does not see the gold labels. It flags by the score alone, genuine reviews included.
          de: Das Modell kennt die Gold-Labels nicht. Es markiert allein nach dem Score, also auch echte Rezensionen.
  pr_high:
    ask:
      en: Give precision and recall at the high threshold, in this order.
      de: Geben Sie Precision und Recall beim hohen Schwellenwert an, in dieser Reihenfolge.
    value: (hits_high / len(flagged_reviews), hits_high / len(fakes))
    symbol: '(P, R)'
    formula: '\left( \frac{|M \cap G|}{|M|},\ \frac{|M \cap G|}{|G|} \right)'
    working: |
      \left( \frac{ {{ hits_high }} }{ {{ len(flagged_reviews) }} },\ \frac{ {{ hits_high }} }{ {{ len(fakes) }} } \right)
    explain:
      en: The reviews that really are fake are $G = {{ fakes }}$.
      de: Wirklich gefälscht sind die Rezensionen $G = {{ fakes }}$.
    mistakes:
      precision_and_recall_swapped:
        value: (hits_high / len(fakes), hits_high / len(flagged_reviews))
        say:
          en: The two are swapped. Precision is a share of the flagged reviews, and recall a share of the fake ones.
          de: >-
            Die beiden sind vertauscht. Die Precision ist ein Anteil an den markierten Rezensionen, der Recall einer an
            den gefälschten.
  pr_low:
    ask:
      en: Give precision and recall at the low threshold, in this order.
      de: Geben Sie Precision und Recall beim niedrigen Schwellenwert an, in dieser Reihenfolge.
    value: (hits_low / len(flagged_low), hits_low / len(fakes))
    symbol: (P', R')
    formula: "\\left( \\frac{|M' \\cap G|}{|M'|},\\ \\frac{|M' \\cap G|}{|G|} \\right)"
    working: |
      \left( \frac{ {{ hits_low }} }{ {{ len(flagged_low) }} },\ \frac{ {{ hits_low }} }{ {{ len(fakes) }} } \right)
    explain:
      en: >-
        Now $M' = {{ flagged_low }}$ is flagged. A lower threshold can never lower the recall, but here it costs
        precision.
      de: >-
        Markiert wird nun $M' = {{ flagged_low }}$. Ein niedrigerer Schwellenwert kann den Recall nie senken, kostet
        hier aber Precision.
    mistakes:
      precision_and_recall_swapped:
        value: (hits_low / len(fakes), hits_low / len(flagged_low))
        when: len(fakes) != len(flagged_low)
        say:
          en: The two are swapped. Which of the two denominators changes when the threshold moves?
          de: Die beiden sind vertauscht. Welcher der beiden Nenner ändert sich, wenn der Schwellenwert verschoben wird?
  threshold_f1s:
    ask:
      en: Give the $F_1$ score at each threshold.
      de: Geben Sie für beide Schwellenwerte den $F_1$-Wert an.
    value: '{"high": harmonic_mean(*pr_high), "low": harmonic_mean(*pr_low)}'
    symbol: F_1
    formula: '\frac{2 \cdot P \cdot R}{P + R}'
    working: |
      \begin{pmatrix}
      {% for p, r in [pr_high, pr_low] %}
        \frac{2 \cdot {{ p | decimal }} \cdot {{ r | decimal }} }
        { {{ p | decimal }} + {{ r | decimal }} }
        {% if not loop.last %} \\ {% endif %}
      {% endfor %}
      \end{pmatrix}
    mistakes:
      arithmetic_mean:
        value: '{"high": mean(pr_high), "low": mean(pr_low)}'
        say:
          en: You took the arithmetic mean of precision and recall. $F_1$ is their *harmonic* mean.
          de: Sie haben das arithmetische Mittel von Precision und Recall gebildet. $F_1$ ist ihr *harmonisches* Mittel.
