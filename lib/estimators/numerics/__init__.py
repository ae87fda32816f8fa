"""What keeps an estimator's digits and saves its time. None of it changes what is estimated."""
