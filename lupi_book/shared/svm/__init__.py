"""SVMs on small tables, for SVM+, weighted SVMs and knowledge transfer."""
