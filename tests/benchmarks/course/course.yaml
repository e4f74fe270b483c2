title: Benchmark
sheets:
  sheet1:
    title: Ten values and two functions
    exercises: [survey, bayes, scores]
