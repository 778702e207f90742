"""The papers' questions, asked of your own study: further models, plans, the report and files."""
