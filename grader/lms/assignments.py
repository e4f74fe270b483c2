from grader.intake.assignments import assignments_path as assignments_path
