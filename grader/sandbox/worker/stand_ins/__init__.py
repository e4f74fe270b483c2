"""What a student's own computer has and the sandbox has not: their folders, a keyboard, the network."""
