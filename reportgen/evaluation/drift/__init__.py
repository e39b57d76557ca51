"""What moved in the features since an earlier sample or run, and what that did to the model's figures."""
