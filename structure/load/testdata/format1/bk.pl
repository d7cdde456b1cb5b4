parent(ann, bob).
parent(bob, cat).
ancestor(X, Y) :- parent(X, Y).
ancestor(X, Z) :- parent(X, Y), ancestor(Y, Z).
age(cat, 12).
age(bob, 40.5).
owns(ann, 'a name of more than sixteen bytes', [hat, coat]).
tall(bob).
