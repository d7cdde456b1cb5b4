pos(grandparent(ann, cat)).
neg(grandparent(ann, bob)).
