"""Each of page one's questions, answered in a sentence for the verdict. "" where there is nothing to say."""
