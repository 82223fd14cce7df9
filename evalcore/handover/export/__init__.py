"""`pipeline.pkl`: the saved model, in the terms of scikit-learn, pandas and NumPy alone."""
