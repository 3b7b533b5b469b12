"""The filter language: one parser and one evaluator for the UI, the commands and the API."""
