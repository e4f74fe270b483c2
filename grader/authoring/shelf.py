from grader.authoring.catalogue import Catalogue

Shelf = Catalogue
