"""Operations: each is one line of a lecture, with its derivative, its working and its exports beside it."""
