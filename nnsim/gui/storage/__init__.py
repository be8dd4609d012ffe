"""Opening, saving and keeping drafts."""
