from grader.steps.code.returns import same_result as same_result
