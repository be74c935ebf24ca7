"""What users call: arguments in, result out."""
