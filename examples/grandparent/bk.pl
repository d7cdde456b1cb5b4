% Four generations of an invented family.
mother(ada, dora).
mother(ada, dev).
mother(bea, edith).
mother(bea, emil).
mother(cleo, fay).
mother(cleo, finn).
mother(dora, hana).
mother(dora, hugo).
mother(edith, ida).
mother(edith, ivan).
mother(fay, june).
mother(fay, jon).
mother(greta, kira).
mother(greta, karl).
mother(hana, mia).
mother(hana, ned).
mother(hana, nora).
mother(lena, olga).
mother(lena, otto).
mother(kira, pia).
mother(kira, paul).
mother(kira, rosa).
father(abel, dora).
father(abel, dev).
father(ben, edith).
father(ben, emil).
father(carl, fay).
father(carl, finn).
father(emil, hana).
father(emil, hugo).
father(finn, ida).
father(finn, ivan).
father(gus, june).
father(gus, jon).
father(dev, kira).
father(dev, karl).
father(leo, mia).
father(leo, ned).
father(leo, nora).
father(ivan, olga).
father(ivan, otto).
father(max, pia).
father(max, paul).
father(max, rosa).

parent(X, Y) :- mother(X, Y).
parent(X, Y) :- father(X, Y).
