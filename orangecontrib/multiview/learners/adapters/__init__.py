"""Trainers for Orange's learners and preprocessors."""
