### French. Model-translated from en.ftl, and not yet read by a native speaker.
### Français. Traduit de en.ftl par un modèle, et pas encore relu par un locuteur natif.

## The language itself

language-name = Français
decimal-mark = ,

## Units, names and joining words

unit-seconds = { $number } s
mode-race = Course
mode-catch-up = Avec rattrapage
mode-duel = Duel
contest-race = { $count ->
    [one] { $count } tour
   *[other] { $count } tours
}
contest-catch-up = { $count ->
    [one] { $count } tour avec rattrapage
   *[other] { $count } tours avec rattrapage
}
contest-duel = un duel
track-and-contest = { $track }, { $contest }
track-reversed = { $name } inversé
unit-kilometres = { $number } km
unit-percent = { $number } %
unit-milliseconds = { $number } ms
key-with-control = Ctrl+{ $letter }
frames = { $count ->
    [one] { $count } image
   *[other] { $count } images
}
on = Oui
off = Non
about = { $subject } : { $cause }
two-sentences = { $first } { $second }
rating-provisional = COTE PROVISOIRE
rating = COTE
with-car = { $what }, { $car }
car-formula = monoplace
car-speedster = speedster
car-truck = camion
car-coupe = coupé
scenery-harbour = port
scenery-desert = désert
scenery-snow = neige
scenery-city = ville
scenery-country = campagne
path-direct = Direct
path-server = Via le serveur
path-turn = Via un relais TURN
room-private = Salon privé
room-with-code = Salon { $code }
transfer-sending = Envoi du circuit : { $percent } %
transfer-receiving = Réception du circuit : { $percent } %
colour-orange = Orange
colour-blue = Bleu
colour-yellow = Jaune
colour-violet = Violet
colour-green = Vert
colour-pink = Rose
colour-teal = Turquoise
colour-red = Rouge
medal-bronze = Bronze
medal-silver = Argent
medal-gold = Or
medal-author = Auteur
medal-full-bronze = Médaille de bronze
medal-full-silver = Médaille d'argent
medal-full-gold = Médaille d'or
medal-full-author = Médaille d'auteur
camera-both = Les 2 voitures
cup-sunrise = Coupe de l'Aube
cup-coast = Coupe du Littoral
cup-summit = Coupe des Cimes
phrase-good-luck = Bonne chance !
phrase-good-race = Belle course !
phrase-close = C'était serré !
phrase-sorry = Pardon !
phrase-one-more = Encore une ?
phrase-one-moment = Un instant
phrase-last-one = Dernière pour moi
phrase-thanks = Merci d'avoir joué
phrase-catch-up = Avec rattrapage ?
score-wins = Victoires
score-cup = Coupe
format-single-races = Courses simples
format-best-of = Au meilleur des { $races }
rotation-same = Même circuit
rotation-next = Circuit suivant
rotation-random = Circuit au hasard
rotation-loser-picks = Choix du perdant
spoken-row = { $label } : { $value }
page = Page
page-of = { $page } sur { $pages }
field-spelling-help = Haut et bas changent la lettre, droite en ajoute une, gauche en retire une.

## Keys and buttons

key-up = Haut
key-down = Bas
key-left = Gauche
key-right = Droite
key-space = Espace
key-enter = Entrée
key-backspace = Retour arrière
key-delete = Suppr
key-insert = Inser
key-end = Fin
key-home = Début
key-page-down = Page suiv.
key-page-up = Page préc.
key-caps-lock = Verr. maj
key-tab = Tab
key-comma = Virgule
key-period = Point
key-slash = Barre oblique
key-semicolon = Point-virgule
key-quote = Apostrophe
key-left-shift = Maj gauche
key-right-shift = Maj droite
key-left-control = Ctrl gauche
key-right-control = Ctrl droite
key-left-of-two = { $key } gauche
key-right-of-two = { $key } droite
key-on-number-pad = Pavé num. { $key }
pad-south = A (bas)
pad-east = B (droite)
pad-west = X (gauche)
pad-north = Y (haut)
pad-left-bumper = Tranche gauche
pad-right-bumper = Tranche droite
pad-left-trigger = Gâchette gauche
pad-right-trigger = Gâchette droite
pad-left-stick = Clic stick gauche
pad-right-stick = Clic stick droit
pad-up = Croix haut
pad-down = Croix bas
pad-left = Croix gauche
pad-right = Croix droite
mouse-left = Clic gauche
mouse-right = Clic droit
mouse-middle = Clic molette
mouse-back = Bouton arrière
mouse-forward = Bouton avant
mouse-other = Bouton { $number }
key-none = Aucune
key-colon = Deux-points

## Over the race

hud-go = PARTEZ !
hud-wrong-way = CONTRESENS
hud-turn-round = Fais demi-tour
hud-time-to-finish = { $seconds } s pour finir
hud-has-won = { $name } a gagné
hud-final-lap = DERNIER TOUR
hud-lap-number = TOUR { $lap }
hud-gap-to-ghost = { $gap } sur le fantôme
won-by-margin = de { $margin }
won-by-forfeit = par forfait
hud-abandoned = COURSE ANNULÉE
hud-finish = ARRIVÉE
hud-dead-heat = ÉGALITÉ
wins = { $name } gagne
hud-you-win = TU GAGNES !
hud-you-lose = TU PERDS
hud-second-place = DEUXIÈME PLACE
hud-button-and-stick = { $button } et stick
hud-keys-or-arrows = { $keys } ou flèches
hint-shoot = tirer
hint-restart = recommencer
hint-drive = piloter
hint-respawn = remise en piste
hint-drift = drift : charge le boost
hint-boost = boost
hud-apart = Chacun de son côté
hud-apart-reason = Liaison en retard : aucun contact possible.
duel-match-point-in = Point de match dans { $clock }
duel-match-point = POINT DE MATCH, { $name } · { $clock }
duel-sudden-death-in = Mort subite dans { $clock }
duel-sudden-death = MORT SUBITE
duel-decided = Le duel est joué
hud-gap = ÉCART
duel-ahead = DEVANT
duel-behind = DERRIÈRE
duel-gap = { $gap } sur { $distance } m
duel-rule = Prends { $metres } m d'avance pour marquer
duel-headline = DUEL
duel-losing-the-duel = Tu vas perdre le duel
duel-losing-a-point = Tu vas perdre un point
duel-keep-up = ACCROCHE-TOI !
duel-your-point = TU MARQUES !
duel-point-to = Point pour { $name }
duel-counts-later = Compté au retour de la liaison
duel-get-ready = Prépare-toi à repartir
hud-place-ending = { NUMBER($place, type: "ordinal") ->
    [one] er
   *[other] e
}
hud-lap = TOUR
hud-this-lap = TOUR
hud-ghost = FANTÔME
hud-last-lap = DERNIER
hud-best-lap = MEILLEUR
hud-record = RECORD
hud-boost-from-drift = drift
hud-boost-from-catch-up = rattrapage
hud-boost-from-slipstream = aspiration
hud-shot = TIR
hud-shot-ready = prêt
hud-speed-unit = km/h
hud-boost = BOOST
hud-you = TOI
overlay-graph = { $label }  ({ $least } à { $most })
overlay-round-trip = Aller-retour
overlay-rollback-depth = Prof. de rollback
overlay-rollbacks = { $count } en tout, moy. { $mean }
overlay-frame-advantage = Images d'avance
overlay-path = Chemin
overlay-sending = Envoi
overlay-send-rate = { $rate }/s max, { $loss } % de perte
overlay-stalled = Images figées
overlay-stalls = { $count }, au plus { $longest } de suite
overlay-delay-and-window = Délai, fenêtre
overlay-two-frame-counts = { $delay } et { $window ->
    [one] { $window } image
   *[other] { $window } images
}
overlay-agreed = Accord à { $frame }
overlay-add-loss = Perte en plus
overlay-add-latency = Latence en plus
overlay-add-jitter = Gigue en plus
spectator-count = { $count ->
    [one] { $count } spectateur
   *[other] { $count } spectateurs
}
overlay-smoothing = Lissage
overlay-legend = Contour blanc : dernière position confirmée de l'autre voiture

## Menus

race-online = Course en ligne
title-with-friend-or-stranger = avec un ami ou un inconnu
race-a-bot = Affronter un bot
time-trial = Contre-la-montre
title-ghosts-and-medals = fantômes et médailles
split-screen = Écran partagé
two-players-here = à deux en local
cups = Coupes
title-four-races-for-trophy = quatre courses, un trophée
title-lesson = Leçon
title-two-minutes = deux minutes
track-editor = Éditeur de circuit
title-draw-your-own = trace le tien
records = Records
replays = Replays
settings = Paramètres
title-quit = Quitter
title-motto = Deux voitures. Une piste. Sans attendre le réseau.
key-arrows = Flèches
pad-stick = Stick
hint-move = naviguer
hint-choose = choisir
hint-back = retour
hint-open-file = ouvrir un fichier
title-new-here = Tu débutes ?
title-lesson-offer = Apprends le drift, le boost et l'aspiration en deux minutes.
hint-take-lesson = suivre la leçon
settings-input-delay = Délai d'entrée
settings-auto = Auto
settings-drive-on = Continuer
settings-wait = Attendre
settings-in-an-outage = Si coupure
name = Nom
server = Serveur
settings-quick-match-ping = Ping partie rapide
settings-up-to-ms = { $ms } ms max
settings-volume = Volume
settings-music = Musique
settings-camera = Caméra
settings-north-is-up = Nord en haut
settings-turns-with-the-car = Suit la voiture
settings-graphics = Graphismes
settings-low = Bas
settings-medium = Moyens
settings-high = Élevés
settings-full-screen = Plein écran
aids-and-comfort = Aides et confort
settings-one-hand-is-enough = une main suffit
controls = Commandes
settings-keys-gamepad-and-mouse = clavier, manette, souris
settings-set-broken-file-aside = Écarter le fichier abîmé et enregistrer
settings-set-aside = L'ancien fichier est désormais { $path }
back = Retour
settings-race-goes-on = La course continue pendant ce temps.
settings-delay-advice = Délai d'entrée plus long : moins de corrections en ligne, mais une direction moins réactive.
aids-automatic-throttle = Accélération auto
aids-brake-for-corners = Freinage en virage
aids-steering-aid = Direction assistée
aids-text-size = Taille du texte
aids-flashes = Flashs
rumble = Vibrations
aids-second-player = Pour la droite de l'écran partagé :
aids-advice = Avec les trois aides, gauche et droite suffisent. Elles marchent dans tous les types de course.
controls-on-mouse = la souris
controls-on-gamepad = la manette
controls-on-left-keys = les touches de gauche
controls-on-right-keys = les touches de droite
action-accelerate = Accélérer
action-brake = Freiner
action-left = Virer à gauche
action-right = Virer à droite
action-handbrake = Frein à main
action-boost = Boost
action-fire = Tirer
action-respawn = Remise en piste
controls-unset = rien
controls-swapped = Sur { $device }, « { $action } » passe de { $before } à { $now }.
controls-left-keys = Touches de gauche
controls-right-keys = Touches de droite
controls-mouse = Souris
controls-gamepad = Manette
controls-device = Périphérique
controls-press-button = Un bouton, ou Start pour annuler
controls-click = Clique, ou Suppr pour aucun
controls-press-key = Une touche, ou Échap pour annuler
controls-dead-zone = Zone morte
controls-reset-all-controls = Tout réinitialiser
language = Langue
language-of-system = Celle du système
language-note = Les traductions sont faites par un modèle, et pas encore relues par un locuteur natif.
problem-change-the-code = Changer le code
no-such-room = Salon introuvable
try-again = Réessayer
clipboard-empty = le presse-papiers ne contient pas de texte
clipboard-failed = le presse-papiers est inutilisable : { $cause }
clipboard-busy = le presse-papiers est occupé

## The track editor

editor-pick-the-tracks-line = Choisir la ligne du circuit
editor-how-file-was-read = Comment le fichier a été lu
editor-other-lines = Les lignes pâles sont les autres lignes du fichier. Pour en suivre une, appuie sur 8 et clique dessus.
editor-empty-advice = Maintiens le bouton de la souris et fais un tour complet. Le tracé peut se croiser.
editor-draw-a-loop = Trace une boucle
tool-draw-advice = Trace une boucle, bouton enfoncé. Elle remplace le circuit.
tool-points-advice = Fais glisser un point. Un clic sur la piste en ajoute un, un clic droit en retire un.
tool-start-advice = Clique sur la piste là où le tour doit commencer, de préférence en ligne droite.
tool-surface-advice = Glisse le long de la piste. Pars d'un bord pour ne couvrir que cette moitié. Un clic droit efface.
tool-item-advice = Clique sur la piste pour en placer un. Un clic droit le retire.
tool-line-needs-map = Ouvre une carte ou un dessin à plusieurs lignes, et choisis ici celle du circuit.
tool-line-advice = Clique sur une des lignes du fichier, et le circuit la suivra.
editor-authors-lap = tour de l'auteur { $time }
editor-no-authors-lap = un essai fixe les médailles
editor-facts = { $count ->
    [one] { $count } point · { $author } · virages en km/h · cases de { $metres } m
   *[other] { $count } points · { $author } · virages en km/h · cases de { $metres } m
}
editor-map-advice =
    Molette : zoomer.
    Glisser le sol : se déplacer.
editor-code-copied = Le code du circuit est dans le presse-papiers. Un ami peut le coller sur l'écran titre.
editor-replace-key = Remplace d'abord ta clé, dans « Course en ligne », puis « Mode classé » : { $cause }
editor-asking-league = Interrogation de la ligue sur { $server }…
editor-join-first = Rejoins d'abord la ligue, dans « Course en ligne », puis « Mode classé ».
editor-file-left-alone = { $cause }. Le fichier reste tel quel.
saved = Enregistré : { $path }
editor-saved-with-fault = Enregistré : { $path }, mais un défaut empêche d'y courir
bot = Bot
name-nobody = Personne
editor-lap-sets-medals = Ton tour en { $time } fixe les médailles.
editor-save = Enregistrer
editor-throw-the-changes-away = Abandonner les modifications
editor-keep-editing = Continuer à modifier
editor-has-unsaved-changes = { $name } a des modifications non enregistrées.
editor-save-first = Enregistrer d'abord ?
editor-a-file-from-elsewhere = Un autre fichier
editor-yours = à toi
editor-as-a-copy = en copie
editor-formats = Formats acceptés : TOML, CSV, GeoJSON, GPX, KML, SVG ou un replay.
editor-open-a-track = Ouvrir un circuit
editor-test-drive = Faire un essai
editor-watch-a-bots-lap = Voir le tour d'un bot
editor-open = Ouvrir
editor-new = Nouveau
editor-copy-as-a-code = Copier le code
editor-paste-code-or-file = Coller un code ou un fichier
editor-publish-to-the-league = Publier dans la ligue
editor-by-lapping-it = en bouclant un tour
editor-leave = Quitter
editor-not-saved = non enregistré
editor-reverse = Inverser
editor-undo = Annuler
editor-redo = Rétablir
editor-see-all = Tout voir
unit-metres = { $number } m
editor-scenery = Décor
editor-width = Largeur
editor-run-off = Bas-côté
editor-at-point = Au point
editor-radius = Rayon
editor-click-a-point-first = choisis un point
editor-recovered = Voici le travail que tu n'avais pas enregistré.
editor-new-name = Mon circuit
editor-name-of-copy = { $name } (copie)
editor-no-track-yet = { $name } : { $cause }.
tool-draw = Tracer
tool-points = Points
tool-start = Départ
tool-dirt = Terre
tool-ice = Glace
tool-pad = Booster
tool-obstacle = Obstacle
tool-line = Ligne
editor-draw-whole-loop = Garde le bouton enfoncé et trace une boucle entière.
editor-needs-four-points = Il faut quatre points pour un circuit.
editor-line-gives-no-track = Cette ligne ne donne aucun circuit : { $cause }
editor-fault = { $cause }. { $remedy }

## Ranked play

account-keep-my-player = Garder mon joueur
account-delete = Supprimer { $name }
account-delete-warning =
    { $name } quitte cette ligue pour de bon : son nom, sa cote et ses temps disparaissent aussi. Ses adversaires gardent leurs résultats et replays, sans le nom. La ligue conserve des empreintes de ta clé et de tes tours, pour que partir ne remette aucune limite à zéro et que personne ne puisse copier un tour.

    ID de la ligue : { $id }
account-leave-the-league-title = Quitter la ligue ?
account-change-my-name = Changer de nom
account-copy-my-public-key = Copier ma clé publique
account-safe-to-show-anyone = à montrer sans risque
account-public-key-copied = Ta clé publique est dans le presse-papiers.
account-copy-my-secret-key = Copier ma clé secrète
account-for-another-computer = pour un autre ordi
account-secret-key-copied = Ta clé secrète est dans le presse-papiers. Quiconque la détient devient toi, alors garde-la pour toi.
account-leave-the-league = Quitter la ligue
account-public-key = Ta clé publique, qui t'identifie auprès d'une ligue
account-key-advice =
    Ta clé secrète est ton mot de passe. Elle se trouve dans { $path }.

    Tu as perdu celle de ton inscription ? Ne te réinscris pas. Envoie la clé publique ci-dessus à l'administrateur de la ligue, qui pourra te rendre ton nom et ta cote.
account = Compte
boards-this-board-has-closed = Ce classement est clos.
week-closes-in-minutes = { $count ->
    [one] Clôture dans { $count } minute.
   *[other] Clôture dans { $count } minutes.
}
week-closes-in-hours = { $count ->
    [one] Clôture dans { $count } heure.
   *[other] Clôture dans { $count } heures.
}
week-closes-in-days = { $count ->
    [one] Clôture dans { $count } jour.
   *[other] Clôture dans { $count } jours.
}
week-last-winner = { $closing } { $name } a gagné la dernière fois.
track = Circuit
boards-set-a-time = Faire un temps
boards-two-laps = deux tours
boards-join-first = inscris-toi pour y figurer
hint-race-ghost = défier le fantôme
hint-watch-it = regarder
boards-advice = La ligue rejoue chaque tentative pendant que tu roules. Après une pause ou une déconnexion, seuls les tours précédents comptent.
track-of-the-week = Circuit de la semaine
lap-boards = Classements au tour
asking-the-league = Interrogation de la ligue…
boards-empty = Personne n'a encore fait de temps ici.
boards-rank-and-name = { $rank }. { $name }
watch = Regarder
boards-slower-times = Temps plus lents
boards-back-to-the-fastest = Revenir aux plus rapides
account-start-with-new-key = Créer une nouvelle clé
account-as-a-new-player = en nouveau joueur
account-broken-key-advice =
    Une ligue te reconnaît grâce à une clé secrète sur cet ordinateur. Si tu as une copie de la tienne, colle-la.

    Sinon, crées-en une nouvelle : sa page « Compte » t'explique comment récupérer ton nom. Dans les deux cas, l'ancien fichier est conservé.
account-key-cannot-be-read = Ta clé est illisible
ranked-rating-and-car = Cote { $rating } · { $car }
ranked-against = contre
ranked-over-limit = Limite dépassée : une victoire ne sera pas cotée.
ranked-within-limit = Passé la limite, une victoire n'est pas cotée.
ranked-late-for = Retard : { $seconds } s sur { $limit }
account-paste-a-secret-key = Coller une clé secrète
account-from-another-computer = d'un autre ordi
account-old-key-kept = L'ancienne clé est désormais dans { $path }
ranked = Mode classé
league-asking = Interrogation de { $server }…
league-key-has-changed = La clé de la ligue a changé
league-accept-the-new-key = Accepter la nouvelle clé
league-is-it-this-one = Est-ce bien cette ligue ?
league-yes-accept-this-address = Oui, accepter cette adresse
league-repeat-change = Refais maintenant la modification, dans « Compte ».
league-none-here = Ce serveur n'a pas de ligue
no-server-is-set = Aucun serveur défini
league-type-address =
    { $error }

    Saisis l'adresse d'une ligue comme serveur, dans « Course en ligne ».
league-no-ranked-play = Pas de mode classé
league-join-this-league = Rejoindre cette ligue
league-joining-advice = Une ligue arbitre tes courses et tes tours, et les affiche sous ton nom sur ses pages. Pas de mot de passe : tu es une clé, qui reste sur cet ordinateur.
league-find-a-race = Trouver une course
league-near-your-rating = proche de ta cote
league-race-a-friend = Affronter un ami
league-same-code = qui a le même code
league-code = Code
league-with-ghosts-to-race = et fantômes à défier
players-tracks = Circuits des joueurs
league-to-drive-and-keep = à essayer et garder
league-your-name-and-key = ton nom et ta clé
league-id = ID de la ligue : { $id }
league-banned-from-this-league = Compte banni de cette ligue
league-tally = { $wins ->
    [one] { $wins } victoire
   *[other] { $wins } victoires
}, { $losses ->
    [one] { $losses } défaite
   *[other] { $losses } défaites
}
published-open-its-board = Voir son classement
published-withdraw-it = Le retirer
published-withdrawal-warning = Tu as publié ce circuit. Le retirer le supprime de la ligue, avec les temps de tous les joueurs. Personne ne pourra le republier.
published-the-track-is-withdrawn = Le circuit est retiré.
published-older-tracks = Circuits plus anciens
published-back-to-the-newest = Revenir aux plus récents
published-advice = Pour ajouter le tien, choisis « Publier dans la ligue » dans l'éditeur de circuit.
rating-unknown = COTE NON COMMUNIQUÉE
rating-not-rated = Non cotée

## Online rooms

nearby-not-listed = Cette partie ne sera pas annoncée sur le réseau : { $cause }
nearby-cannot-look = Impossible de chercher des parties sur ce réseau : { $cause }
demo-window-title = Slipframe : la vue du bot
online-needs-a-server = serveur requis
invite-a-friend = Inviter un ami
online-anywhere-with-no-server = partout, sans serveur
join-by-code = Rejoindre par code
online-or-by-invitation = ou sur invitation
online-host-on-this-network = Héberger sur ce réseau
online-for-anyone-nearby = à proximité
online-host-a-race = Héberger une course
online-get-a-code = un code à partager
quick-match = Partie rapide
online-anyone-within = n'importe qui, { $ms } ms max
online-ratings-and-lap-boards = cotes et classements
online-check-my-network = Tester mon réseau
online-your-name = Ton nom
online-hide-my-address = Masquer mon adresse
online-address-hidden = Seul le serveur voit ton adresse, ce qui peut ajouter de la latence. « Inviter un ami » ne peut pas la masquer.
online-address-shown = Une invitation révèle ton adresse, tout comme une course par code. Une partie rapide, non.
online-drive-on-advice = Invite un ami ou héberge une course, et vous reprendrez tous les deux le volant à { $time } du replay.
nearby-none = Les parties hébergées sur ce réseau s'affichent ici.
nearby-choose = Choisis-en une pour la rejoindre.
nearby-join = Rejoindre { $name }
nearby-title = À proximité
code-room-code = Code du salon
code-the-hosts-own-game = Le jeu de l'hôte
code-join = Rejoindre
code-paste = Coller un code ou une invitation
code-advice = Une invitation contient le code et le serveur, et ne change pas ton propre serveur.
code-watch-a-race = Regarder une course
code-keep-it-hidden = La garder masquée
code-show-it-this-once = La révéler cette fois
code-address-warning = L'option « Masquer mon adresse » est activée. Cette invitation mène à l'ordinateur de l'hôte, qui verrait donc ton adresse.
code-show-your-address = Révéler ton adresse ?
inviting-forwarded-address = Adresse redirigée
inviting-forwarding-advice = Seulement pour un port redirigé à la main : ton adresse publique, puis Entrée.
inviting-changed = L'invitation a changé depuis que tu l'as copiée. Renvoie-la.
inviting-advice = Envoie l'invitation à ton ami, à coller dans « Course en ligne », « Rejoindre par code ». Elle révèle ton adresse, et quiconque l'a peut jouer ou regarder.
inviting-asking-router = Le jeu demande à ton routeur de laisser entrer un ami…
cancel = Annuler
network-asking-your-router = Interrogation du routeur…
network-no-server = Aucun serveur ne peut démarrer ici : { $cause }
network-measuring = Mesure du chemin vers ton serveur…
network-check-again = Refaire le test
network-your-network = Ton réseau
waiting-room-code = CODE DU SALON
waiting-waiting-for = EN ATTENTE DEPUIS
waiting-copy-the-invitation = Copier l'invitation
invitation-copied = L'invitation est dans le presse-papiers.
waiting-drive-meanwhile = Rouler en attendant
waiting-until-someone-comes = que quelqu'un arrive
waiting-a-rival-is-found = Adversaire trouvé
waiting-about-to-start = La course va commencer.
waiting-waiting-for-a-friend = En attente d'un ami
waiting-ranked-code-advice = Ton ami saisit ce code dans « Mode classé », puis choisit « Affronter un ami ».
waiting-looking-for-a-rival = Recherche d'un adversaire
waiting-queue-advice = La ligue cherche d'abord près de ta cote, puis plus loin au fil de l'attente.
waiting-copy-the-code = Copier le code
waiting-code-copied = Le code est dans le presse-papiers.
waiting-listed-nearby = Sur ce réseau, on te trouvera dans la liste de « Course en ligne ».
waiting-no-home-network = Cet ordinateur n'a pas d'adresse IPv4 privée, donc aucun autre ne te trouvera. Rejoins un réseau domestique et héberge à nouveau, ou choisis « Inviter un ami ».
waiting-invitation-advice = Envoie l'invitation, à coller dans « Course en ligne », « Rejoindre par code ».
waiting-server = SERVEUR
one-or-other = { $one } ou { $other }
waiting-quick-match-advice = Le prochain joueur à demander une partie rapide sur ce serveur te rejoindra.
connecting = Connexion…
waiting-hosts-own-computer = Vers l'ordinateur de l'hôte
waiting-through = Via { $server }
waiting-while-driving = Attente d'un adversaire  { $time }
waiting-needs-no-server = sans serveur
waiting-if-server-started = si tu as lancé un serveur ici
waiting-no-server-advice =
    Pour affronter un ami, il n'en faut pas : invite-le, ou colle son invitation dans « Rejoindre par code ».

    Il en faut un pour les codes de salon, les parties rapides et les courses classées. Saisis son adresse dans « Course en ligne ».
waiting-no-local-server = Aucun serveur sur cet ordinateur
lobby-not-ready = Pas prêt
lobby-ready = Prêt
car = Voiture
lobby-spectators = Spectateurs
leave-the-room = Quitter le salon
lobby-delay = Délai d'entrée : { $delay }
lobby-delay-lockstep = Délai d'entrée : { $delay }, lockstep
lobby-delay-window = Délai d'entrée : { $delay }, fenêtre { $window }
lobby-freezes-in-lockstep = La course est en lockstep : une coupure la figera pour vous deux.
lobby-freezes-for-rival = Ton adversaire a choisi d'attendre : une coupure figera la course pour vous deux.
lobby-guest-advice = L'hôte choisit la course. Elle commence quand vous êtes prêts tous les deux.
lobby-from-a-replay-at = Depuis un replay, à
lobby-race-from-the-grid = Partir de la grille
play-for = Format
after-a-race = Ensuite
mode = Mode
laps = Tours
weapons = Armes
lobby-sent = Envoyé
lobby-say = Dire
lobby-you-the-host = Toi, l'hôte
lobby-you = Toi
lobby-the-host = L'hôte
lobby-your-rival = Ton adversaire
lobby-role-and-wins = { $count ->
    [one] { $role } · { $count } victoire
   *[other] { $role } · { $count } victoires
}
lobby-is-ready = PRÊT
lobby-is-not-ready = pas prêt
room-the-room-has-closed = Le salon a fermé
room-no-way-to-host = Hôte injoignable
room-the-room-is-full = Le salon est plein
room-the-versions-differ = Versions différentes
room-no-ranked-race = Pas de course classée
room-no-connection = Pas de connexion
room-no-server-needed =
    { $error }

    Pour affronter un ami, pas besoin de serveur : choisis « Inviter un ami ».
room-server-does-not-relay = Ce serveur ne fait pas relais, et ne peut donc pas masquer ton adresse. Utilise un serveur qui le fait, ou affronte un ami par code en désactivant « Masquer mon adresse ».
room-back-to-the-race = Revenir à la course
room-network-overlay = Infos réseau
room-stop-waiting = Ne plus attendre
room-the-result-stands = résultat maintenu
room-and-take-the-win = et l'emporter
end-the-race = Arrêter la course
room-stay-for-rematch = et rester pour la revanche
room-give-up = Abandonner
room-counts-as-loss = vaut une défaite
room-code-to-watch = Code spectateur
room-the-race-goes-on = La course continue
room-race-again = Nouvelle course
room-back-to-the-league = Revenir à la ligue
results-rival-ready = { $name } n'attend plus que toi.
results-waiting-for = On attend { $name }…
room-not-yet = Pas encore
with-catch-up = Avec rattrapage
room-ask-for-catch-up = Proposer le rattrapage
room-one-moment = un instant
for-a-closer-race = pour un jeu plus serré
room-back-to-the-lobby = Revenir au salon
room-wait-for-a-rival = Attendre un adversaire
back-to-the-menu = Revenir au menu
outage-ranked = Ton adversaire ou toi avez perdu le contact avec la ligue. Continue : il faut { $seconds } s de silence pour perdre la course.
key-escape = Échap
outage-ends-in = Sans son retour, la course s'arrête dans { $seconds } s.
outage-you-win-in = Sans son retour, tu gagnes dans { $seconds } s.
outage-dropped-out = Ton adversaire a perdu la connexion
outage-press-to-stop = Appuie sur { $key } pour ne plus attendre.
outage-reconnecting = Reconnexion. En cas d'échec, la course s'arrête dans { $seconds } s.
outage-interrupted = La connexion est interrompue
outage-press-to-leave = Appuie sur { $key } pour quitter.
outage-title-and-outlook = { $title }. { $outlook }
rejoin-news = Le jeu s'est arrêté en pleine course contre { $name }. Elle t'attend encore { $seconds } s au plus.
rejoin-rejoin-the-race = Réintégrer la course
rejoin-do-not-rejoin = Ne pas y retourner
rejoin-your-race-goes-on = Ta course continue
watch-host-left = L'hôte est parti.
watch-stop-watching = Ne plus regarder
watch-next-race = La prochaine course démarrera ici toute seule.
watch-cannot-watch = Impossible de regarder
watch-not-started = La course s'affichera dès son départ.
watch-waiting-for-the-players = En attente des joueurs…
watch-live = EN DIRECT
hint-camera-on = caméra : { $camera }
hint-stop-watching = ne plus regarder
incidents-what-happened = Que s'est-il passé ?
incidents-save-the-details = Enregistrer les détails
incidents-as-a-web-page = en page web
incidents-advice = Choisis-en un pour le revoir. Pour signaler un bug, le journal du jeu est { $path }

## Races, results and replays

cups-against = Contre
cups-race-of = course { $race } sur { $races }
cups-advice = La coupe va à qui a le plus de victoires, et les écarts départagent. En ligne, l'hôte choisit une coupe dans le salon.
cups-not-won-yet = Pas encore gagnée
cups-won = Gagnée : { $rivals }
garage-colour = Couleur
garage-left-car = Voiture gauche
garage-left-colour = Couleur gauche
garage-right-car = Voiture droite
garage-right-colour = Couleur droite
car-formula-character = Légère, elle adhère le mieux. Lente en ligne droite, à la peine sur terre ou glace.
car-speedster-character = Le plus rapide en ligne droite. Il adhère le moins, alors freine tôt.
car-truck-character = Lourd, il gagne au contact. Lent à tourner, mais à l'aise sur terre et glace.
car-coupe-character = Bon partout, et le plus rapide à charger le boost en drift.
tracks-keep-this-track = Garder ce circuit
tracks-kept = { $name } fait maintenant partie de tes circuits.
tracks-kept-before = { $name } fait déjà partie de tes circuits.
lesson-steer = Direction
lesson-steer-with-stick = Maintiens { $go } pour avancer, et suis le coach dans le virage avec le stick.
lesson-steer-with-keys = Maintiens { $go } pour avancer, et suis le coach dans le virage avec { $left } et { $right }.
lesson-brake = Freinage
lesson-speed-up = Monte à 80 km/h.
lesson-brake-advice = Maintiens { $key } pour redescendre à 30. Flèches et panneaux annoncent un virage : s'ils sont rouges, freine fort.
lesson-drift = Drift
lesson-drift-advice = À bonne vitesse, braque dans un virage et maintiens { $key }. L'arrière glisse, et ton boost se charge.
lesson-boost = Boost
lesson-boost-advice = En ligne droite, maintiens { $key } pour dépenser la jauge bleue. Si elle est vide, refais un drift.
lesson-slipstream = Aspiration
lesson-slipstream-advice = Colle-toi derrière le coach, à bonne vitesse. Son sillage te tire, et charge aussi ton boost.
lesson-step = LEÇON { $step } SUR { $steps }
hint-skip = passer
lesson-well-driven = Bien piloté
lesson-all-learnt = Tu as tout appris.
lesson-end-of-the-lesson = Fin de la leçon
lesson-skipped = { $count ->
    [one] Tu as passé { $count } étape, et tu peux refaire la leçon à tout moment.
   *[other] Tu as passé { $count } étapes, et tu peux refaire la leçon à tout moment.
}
lesson-what-next = { $so_far } Essaie maintenant la Coupe de l'Aube, ou vise une médaille de bronze en contre-la-montre.
offline-resume = Reprendre
offline-restart = Recommencer
offline-leave-the-race = Quitter la course
offline-paused = Pause
offline-choose-another-moment = Choisir un autre moment
offline-back-to-the-editor = Revenir à l'éditeur
results-medal-won = { $medal } en poche !
offline-to-your-record = Écart au record
offline-no-medals = Aucune médaille à gagner sur ce circuit.
offline-to-the-ghost = Écart au fantôme
opening-tracks-and-replays = Circuits et replays
opening-open-in-slipframe = Ouvrir dans Slipframe
opening-all-files = Tous les fichiers
opening-file-dialog-open-already = Le sélecteur de fichiers est déjà ouvert.
opening-no-file-was-chosen = Aucun fichier choisi. Tu peux aussi copier son chemin et appuyer sur Ctrl+V ici.
opening-reading-a-long-file = Lecture d'un gros fichier…
mode-catch-up-advice = La voiture de derrière est aidée : plus de vitesse, d'adhérence et de boost. La course n'établit aucun record.
mode-duel-advice = Prends un écran d'avance pour marquer. Après deux minutes, si celui qui mène marque, il gagne.
picker-your-rival-picks = Ton adversaire choisit
picker-no-lap-time-yet = Pas encore de temps
picker-best-lap = Ton meilleur tour  { $lap }
picker-where-tracks-go = Appuie sur « Circuit » pour voir tous les tracés ou ouvrir un fichier. Tes circuits sont dans { $path }
records-first-lap = Premier tour
best-lap = Meilleur tour
records-three-laps = Trois tours
records-advice = La liste montre tes meilleurs tours. Les médailles se jouent au premier tour d'un contre-la-montre. Choisis un circuit pour défier le fantôme de la médaille suivante.
replays-time-trial = { $name }, contre-la-montre
replays-one-against-other = { $one } vs { $other }
replays-unfinished = inachevée
replays-laps-in-time = { $laps } en { $time }
replays-won-in-time = { $name } a gagné en { $time }
replays-won-on-points = { $name } a gagné { $score }
replays-won-by-forfeit = { $name } a gagné par forfait
replays-draw = égalité
replays-taken-over = reprise à { $time }
replays-date = { $day } { $month ->
    [1] janv.
    [2] févr.
    [3] mars
    [4] avr.
    [5] mai
    [6] juin
    [7] juil.
    [8] août
    [9] sept.
    [10] oct.
    [11] nov.
   *[12] déc.
} { $year }, { $time }
replays-find = Chercher circuit, nom, date
replays-confirm-delete = Appuie encore sur { $key } pour le supprimer définitivement
replays-empty = Rien pour l'instant. Chaque course que tu fais ou regardes est enregistrée.
replays-none-found = Aucun replay ne contient tous ces mots.
open-a-file = Ouvrir un fichier
replays-kept-in = Ils sont conservés dans { $path }
hint-delete = supprimer
results-watch-the-replay = Voir le replay
results-race-abandoned = Course annulée
results-a-dead-heat = Égalité
results-wins-on-points = { $name } gagne { $score }
results-wins-by-margin = { $name } gagne de { $margin }
results-wins-by-forfeit = { $name } gagne par forfait
results-unverified = Cette course n'est pas vérifiée : elle n'établit aucun record et ne compte pour aucune série.
results-taken-over-at = REPRISE À
results-driven-apart = { $race } · { $seconds } s chacun de son côté
results-races-won = VICTOIRES
results-lap = Tour { $lap }
results-points = Points
results-duel-length = En { $time }
results-total = Total
results-no-finish = Non terminé
series-play-it-again = Rejouer
series-rematch = Revanche
series-next-race = Course suivante
series-loser-picks = Choix du perdant
series-dead-heat = égalité
won-by-far = de loin
series-round-winner = { $name } { $how }
series-to-come = à venir
series-wins-on-time = { $name } gagne au temps
series-takes-trophy = { $name } remporte le trophée
series-level = Égalité aux victoires et au temps
series-after-race = Après la course { $race }
setup-ghost = Fantôme
ghost-own-best = Ton record
setup-no-ghost = Aucun
setup-medal-ghost-advice = Face au fantôme d'une médaille, l'épreuve dure un tour.
setup-replay-ghost-advice = Pour défier le fantôme d'un replay, regarde-le et appuie sur G.
setup-ghost-time = Ton fantôme y met { $time }, en { $car }.
setup-no-ghost-yet = Termine une fois, et ta course devient le fantôme à battre.
setup-cup-so-far = course { $race }, à { $score }
setup-continue = Continuer
setup-start = Démarrer
bot-easy = Facile
bot-medium = Moyen
bot-hard = Difficile
setup-bot-advice = Drifte dans les virages et suis de près pour charger ton boost.
setup-split-advice = À gauche : touches de gauche ou première manette. À droite : touches de droite ou seconde manette.
setup-start-the-cup-again = Recommencer la coupe
setup-right-name = Nom à droite
hint-drive-on-as = remplacer { $name }
hint-drive-on-together = reprendre à deux
online = En ligne
takeover-in-car-of = tu remplaces { $name }
takeover-rival-left = Ton adversaire a quitté le salon.
takeover-back-to-the-replay = Revenir au replay
takeover-title = Reprendre le volant à { $time }
takeover-advice = Une telle course n'établit aucun record et ne compte pour aucun score.
hint-try-again = réessayer à tout moment
takeover-any-control-starts-race = Toute commande lance la course
takeover-countdown = À toi le volant dans { $seconds }
tracks-previous-page = ‹ Page précédente
tracks-next-page = Page suivante ›
tracks-page-title = Circuits, { $page } sur { $pages }
tracks-tracks = Circuits
hint-play = lecture
hint-pause = pause
hint-skip-back = −5 s
hint-skip-on = +5 s
hint-frame-back = −1 image
hint-frame-on = +1 image
hint-slower = ralentir
hint-faster = accélérer
hint-camera = caméra
hint-race-it = défier
hint-keep-track = garder circuit
viewer-taken-over = La course a été reprise ici.
viewer-facts = image { $frame } · { $speed }× · { $camera }
viewer-input-gas = GAZ
viewer-input-brake = FREIN
viewer-input-drift = DRIFT
viewer-input-boost = BOOST
viewer-input-reset = RETOUR
viewer-input-fire = TIR
phrase-heard = { $name } : { $phrase }
name-player = Joueur
name-second-player = Joueur 2
name-coach = Coach
trial-published = Le circuit est publié, avec ce tour à son classement.
trial-new-best = Ton meilleur tour dans la ligue est désormais de { $time }, au rang { $rank }.
trial-old-best = Ton meilleur tour dans la ligue reste de { $time }, au rang { $rank }.
trial-this-week = { $best } Cette semaine, tu es au rang { $rank }.
trial-refused = { $error } La tentative compte quand même pour tes propres records.
trial-laps-kept = La ligue a gardé les tours que tu as terminés. { $news }
gamepad-disconnected = Une manette a été déconnectée.
trial-finish-to-publish = Termine ce tour pour publier le circuit.
hosting-failed = Impossible de lancer un serveur sur cette machine : { $cause }
room-rival-gone = { $name } n'est plus là. Le salon reste ouvert.
rejoin-no-server = Impossible de relancer le serveur de cette partie : { $cause }
rejoin-damaged = Le journal de la course est endommagé
results-best-run = Ton meilleur chrono. C'est désormais le fantôme à battre.
new-lap-record = Nouveau record du tour : { $time }
first-lap-medal = { $medal } pour ce premier tour.
watch-last-winner = { $name } a gagné la dernière course.

## The player's files

file-not-utf8 = ce n'est pas du texte UTF-8
file-broken-link = c'est un lien vers un fichier manquant
file-line = ligne { $line } : { $cause }
file-key-twice = `{ $key }` figure deux fois
file-not-saved = Impossible d'enregistrer { $path } : { $cause }
file-not-deleted = Impossible de supprimer { $path } : { $cause }
file-not-read = Impossible de lire { $path } : { $cause }
tracks-left-out = Un circuit a été ignoré. { $cause }
rival-easy = Bot facile
rival-medium = Bot moyen
rival-hard = Bot difficile
file-other-version = ce Slipframe lit la version { $ours }, pas la { $version }
progress-too-many-rounds = une coupe en cours a trop de manches
progress-bad-laps = une course compte de 1 à { $most } tours
progress-bad-winner = le vainqueur est 0 ou 1
progress-not-read = Impossible de lire { $path }, qui reste donc tel quel, sans nouvelle progression : { $cause }
records-not-read = Impossible de lire { $path }, qui reste donc tel quel, sans nouveaux records : { $cause }
ghost-not-opened = Impossible d'ouvrir le fantôme { $path } : { $cause }
records-other-version = ce Slipframe lit les versions 1 et { $ours }, pas la { $version }
settings-out-of-range = `{ $key }` va de { $least } à { $most }
settings-unknown-language = `language` doit être vide, ou l'une des valeurs { $tags }
settings-long-name = `{ $key }` a plus de { $most } lettres
settings-no-such-car = « { $word } » n’est ni une voiture ni une couleur : les voitures sont { $cars }, et les couleurs { $colours }
settings-no-such-button = il n’existe aucune touche ni aucun bouton « { $name } »
settings-not-a-choice = `{ $key }` doit valoir l’un de : { $choices }
settings-broken = Tant que tes paramètres ne sont pas réparés, ton adresse est masquée et aucun changement n'y est enregistré. { $path } : { $cause }
pasted-track = Circuit collé
opening-resized = Sa taille est multipliée par { $scale }, car à sa taille d'origine : { $cause }.
editor-file-changed = il a changé depuis son ouverture
editor-file-has-other-track = il contient un circuit que cet éditeur n'a pas ouvert
file-not-updated = Impossible de mettre à jour { $path } : { $cause }
editor-unsaved-not-read = Impossible de lire le circuit non enregistré, désormais dans { $path } : { $cause }

## The system's errors. These and all below are also in the code, in English, for logs

system-not-found = ce fichier ou dossier n'existe pas
system-denied = l'autorisation a été refusée
system-is-folder = c'est un dossier
system-in-the-way = un fichier occupe déjà la place
system-disk-full = le disque est plein
system-read-only = le disque est en lecture seule
system-refused = la connexion a été refusée
system-reset = la connexion a été rompue
system-no-route = aucune route n'y mène
system-port-in-use = le port est déjà utilisé
system-timed-out = le délai a expiré

## Connections, replays and what happened in a race

connect-no-network = Cette machine n'a pas de réseau. Connecte-toi à un réseau et réessaie.
connect-server-unreachable = Le serveur { $server } est injoignable : { $cause }. Vérifie l'adresse, et que le serveur est lancé.
connect-server-silent = Le serveur { $server } reste muet : il n'a pas répondu à temps. Vérifie l'adresse et le port.
connect-not-our-server = { $server } n'a pas répondu comme un serveur de signalisation Slipframe : { $cause }. Vérifie l'adresse, et s'il faut ws:// ou wss://.
connect-certificate = Le certificat de { $server } a été refusé : { $cause }. Vérifie le nom d'hôte et l'horloge de cette machine ; pour une autorité privée, définis SSL_CERT_FILE.
connect-server-does-not-encrypt = { $server } ne chiffre pas ses connexions, et n'est donc pas utilisé. C'est peut-être un serveur d'une ancienne version, que son administrateur doit mettre à jour.
connect-host-unreachable = L'hôte est injoignable : { $cause }.
connect-host-silent = Le jeu de l'hôte ne répond plus. Demande-lui si son salon est encore ouvert.
connect-server-closed = Le serveur a fermé la connexion : { $reason }. Réessaie dans un instant.
connect-room-full = Le salon est plein : il a déjà deux joueurs. Utilise un autre code, ou regarde la course.
connect-no-such-room = Ce salon n'existe pas. Vérifie le code, et que ton ami héberge sur le même serveur.
connect-gallery-full = Le salon a déjà son maximum de spectateurs. Réessaie quand l'un d'eux sera parti.
connect-no-answer = Quelqu'un est dans le salon, mais ne répond pas. Il attend peut-être de reprendre une autre partie. Essaie un autre code.
connect-no-path = Il n'y a pas de chemin direct vers l'autre joueur, et le serveur ne propose aucun relais. Essaie un autre réseau, ou un serveur avec un relais TURN.
connect-relay-refused = Il n'y a pas de chemin direct vers l'autre joueur, et le relais a refusé les identifiants. L'administrateur du serveur devrait vérifier que le serveur et le relais partagent le même secret.
connect-relay-unreachable = Il n'y a pas de chemin direct vers l'autre joueur, et le relais ne répond pas. Vérifie que ce réseau laisse sortir l'UDP, ou préviens l'administrateur du serveur.
connect-relayed-path-failed = L'autre joueur est injoignable, même via le relais. Son réseau bloque peut-être l'UDP.
connect-server-does-not-relay = Ce serveur ne fait pas relais : ton adresse ne peut donc pas être masquée, comme elle l'est par défaut en partie rapide et quand tu regardes. Utilise un serveur qui fait relais, ou révèle ton adresse en choisissant le chemin direct (--path direct).
connect-no-path-in-common = Aucun chemin en commun : un côté masque son adresse, et l'autre n'autorise qu'un chemin direct. L'un de vous doit changer cela.
connect-versions-differ = Les versions diffèrent : tu as { $ours }, et l'autre joueur a { $theirs }. Il vous faut la même version.
connect-bad-peer = L'autre côté a envoyé quelque chose d'incohérent : { $cause }.
connect-opponent-left = L'autre joueur est parti.
connect-link-lost = La connexion a été perdue, et n'est pas revenue dans les 30 secondes.
connect-too-late-to-rejoin = Trop tard pour réintégrer la partie : elle est terminée.
connect-unsaved-inputs = Impossible de réintégrer la partie : l'autre joueur dit avoir reçu de toi plus de commandes qu'il n'en a été enregistré avant le plantage. Le disque est peut-être trop lent.
connect-desynced = Les deux jeux se sont désynchronisés trois fois, et la partie a donc été annulée. Vérifie que les deux joueurs ont la même version.
connect-game-failed = Le jeu a subi une erreur, et la partie a donc été annulée : { $cause }.
connect-dismissed = L'hôte a arrêté la diffusion : { $reason }.
connect-unfit-game = Ce jeu ne peut pas se jouer en ligne : { $cause }.
connect-match-refused = Le jeu a refusé de préparer la partie : { $cause }.
connect-transport = La connexion a échoué : { $cause }.
connect-referee = La connexion a échoué : { $error }
address-not-forwarded = { $text } n'est pas une adresse : indique l'adresse publique de ton domicile, sous la forme 203.0.113.7
address-not-public = { $address } n'est pas une adresse publique : indique celle que la page de ton routeur affiche pour Internet
reach-overdue = Pour l'instant, ton invitation ne marche peut-être que chez toi : ton routeur n'a pas renouvelé son port. Le jeu continue de le lui demander.
reach-vpn-takes-answers = Ton invitation ne marche peut-être que chez toi : un port est ouvert, mais ton VPN risque de capter les réponses destinées à ton ami. Désactive-le, ou laisse plutôt ton ami t'inviter.
reach-port-opened = Ton routeur a ouvert un port : un ami peut te rejoindre de n'importe où.
reach-public = Cet ordinateur a une adresse publique : un ami peut te rejoindre de n'importe où.
reach-forwarded = Un ami peut te rejoindre de n'importe où, si le port est bien redirigé et que ton adresse n'a pas changé.
reach-ipv6 = Ton invitation ne marche peut-être que chez toi. Ailleurs, un ami a besoin d'IPv6, que la plupart des routeurs bloquent.
reach-ipv6-and-vpn = Ton invitation ne marche peut-être que chez toi et sur ton VPN. Ailleurs, un ami a besoin d'IPv6, que la plupart des routeurs bloquent.
reach-vpn = Ton invitation ne marche que chez toi et sur ton VPN.
reach-local = Ton invitation ne marche que chez toi, sur ton propre réseau.
reach-this-computer = cet ordinateur
reach-other-ways = Laisse plutôt ton ami t'inviter, ou utilisez tous les deux un VPN ou un serveur.
reach-forwarded-not-found = Ton adresse redirigée ne mène à aucune adresse publique : vérifie-la.
reach-forwarded-elsewhere = Ton adresse redirigée n'est pas celle de ce domicile, et elle est donc ignorée.
reach-port-taken = Pour utiliser un port redirigé à la main, ferme le programme qui occupe le port { $port }.
reach-forward = Ou redirige le port TCP et UDP { $port } vers { $to } sur le routeur : cette invitation marchera alors.
reach-forward-through-both = Ou redirige le port TCP et UDP { $port } vers { $to } à travers les deux routeurs, et indique ton adresse publique comme adresse redirigée.
reach-forward-and-give-address = Ou redirige le port TCP et UDP { $port } vers { $to } sur le routeur, et indique ton adresse publique comme adresse redirigée.
reach-cures = { $instead } { $by_hand }
reach-no-router = Cet ordinateur n'a pas de routeur domestique à qui demander un port.
reach-router-silent = Ton routeur ne répond pas à la demande de port. Activer l'UPnP dans ses paramètres peut aider.
reach-router-refuses = Ton routeur refuse d'ouvrir un port.
reach-no-public-address = Ton routeur n'a pas d'adresse publique : il est derrière un second routeur ou un NAT d'opérateur, ou hors ligne.
reach-second-router = Ton routeur est derrière un second routeur, ou un NAT d'opérateur.
reach-carrier = Tu es derrière un NAT d'opérateur : ton fournisseur partage une même adresse entre de nombreux foyers.
reach-firewall-windows = Le pare-feu Windows te pose peut-être une question sur ce jeu : autorise-le, y compris sur les réseaux publics.
reach-firewall-macos = macOS te demande peut-être si ce jeu peut accepter des connexions et utiliser le réseau local : autorise les deux.
reach-firewall = Si cet ordinateur a un pare-feu, il doit ouvrir en entrée le port TCP et UDP { $port }.
check-no-nat = Il n'y a pas de NAT sur le chemin : la plupart des courses peuvent passer en direct.
check-nat-keeps-ports = Ton NAT conserve les numéros de port : la plupart des courses peuvent passer en direct.
check-nat-changes-ports = Ton NAT change les numéros de port, comme un NAT symétrique : beaucoup de courses passeront par le serveur.
check-no-udp = Il ne répond pas en UDP : les courses passeront surtout par le serveur.
check-round-trip = Un aller-retour au serveur prend { $ms } ms.
check-round-trip-and-loss = Un aller-retour au serveur prend { $ms } ms, avec { $percent } % de paquets perdus.
incident-referee-link-down = La liaison entre { $name } et l'arbitre a été coupée pendant { $seconds } s.
incident-own-link-down = Chez { $name }, la liaison a été coupée pendant { $seconds } s.
incident-link-down = La liaison entre les joueurs a été coupée pendant { $seconds } s.
incident-referee-link-lossy = La liaison entre { $name } et l'arbitre a perdu { $percent } % de ses paquets pendant { $seconds } s.
incident-own-link-lossy = Chez { $name }, la liaison a perdu { $percent } % de ses paquets pendant { $seconds } s.
incident-link-lossy = La liaison entre les joueurs a perdu { $percent } % de ses paquets pendant { $seconds } s.
incident-referee-link-slow = La liaison entre { $name } et l'arbitre a été lente pendant { $seconds } s : un aller-retour prenait { $ms } ms au lieu de { $usual }.
incident-own-link-slow = Chez { $name }, la liaison a été lente pendant { $seconds } s : un aller-retour prenait { $ms } ms au lieu de { $usual }.
incident-link-slow = La liaison entre les joueurs a été lente pendant { $seconds } s : un aller-retour prenait { $ms } ms au lieu de { $usual }.
incident-desync-report-missing = Chez { $name }, le jeu a divergé au plus tard à l'image { $frame }. Son rapport, qui aurait nommé le champ, n'est pas arrivé.
incident-desync-unexplained = Les jeux se sont désynchronisés au plus tard à l'image { $frame }, et aucun rapport n'explique pourquoi.
incident-one-wrong-on = Chez { $name }, le jeu a divergé à l'image { $frame }
incident-one-wrong-by = Chez { $name }, le jeu a divergé au plus tard à l'image { $frame }
incident-both-wrong-on = Les deux jeux ont divergé à l'image { $frame }
incident-both-wrong-by = Les deux jeux ont divergé au plus tard à l'image { $frame }
incident-desync = { $onset }.
incident-desync-field = { $onset } : { $field } valait { $had } au lieu de { $right }.
incident-desync-fields = { $onset } : { $field } valait { $had } au lieu de { $right }, avec { $more ->
    [one] { $more } autre écart
   *[other] { $more } autres écarts
}.
inspection-bad-record = { $path } : { $cause }
inspection-no-record = Aucun relevé réseau n'accompagne ce replay. Seuls les joueurs d'une partie en ligne en obtiennent un.
inspection-record-did-not-arrive = Le relevé de l'autre joueur n'est pas arrivé : une pause de son ordinateur apparaît donc comme une coupure.
inspection-record-left-out = Le relevé de l'autre joueur est ignoré. { $error }.
incident-title-outage = Coupure
incident-title-lag = Latence
incident-title-loss = Perte de paquets
incident-title-slow-computer = Ordinateur lent
incident-title-desync = Désynchro
incident-title-path = Autre chemin
incident-title-rejoin = Plantage
incident-when = { $minutes }:{ $seconds }
incident-when-in-lap = { $minutes }:{ $seconds }, tour { $lap }
incident-when-in-part = { $minutes }:{ $seconds }, { $part } { $number }
incident-rejoin = Chez { $name }, le jeu s'est arrêté, puis est revenu { $seconds } s plus tard.
incident-computer-paused = Chez { $name }, l'ordinateur s'est figé pendant { $seconds } s.
incident-computer-slow = Chez { $name }, l'ordinateur a été lent pendant { $seconds } s, avec des pauses allant jusqu'à { $ms } ms.
incident-not-heard = L'arbitre n'a pas entendu { $name } pendant { $seconds } s.
incident-path-failed = Le chemin direct a lâché, et le serveur a relayé la partie pendant { $seconds } s.
inspection-record-does-not-fit = Le relevé de l'autre joueur est ignoré, car il ne concorde pas avec celui de ce joueur.
result-setup-not-saved = Le replay ne peut pas contenir la configuration du jeu : { $cause }.
connect-other-transport = cette partie a été jouée sur un autre transport
record-unreadable = il est illisible : { $error }
record-newer-format = il vient d'une version plus récente (format { $version }) : mets le jeu à jour pour l'ouvrir
record-not-a-record = ce n'est pas un relevé réseau
record-damaged-header = son en-tête est endommagé
record-too-large = il contient plus de { $mib } Mio
record-bad-event = un événement après { $ms } ms est incohérent
connect-version = { $game } avec le protocole { $protocol } et les règles { $rules }
result-held-up = L'autre joueur a bloqué la partie pendant plus d'une minute.
result-no-answer = L'autre joueur n'a pas répondu, et le résultat est donc inconnu.
ruling-silent = { $name } n'a pas donné signe de vie pendant { $seconds } s.
ruling-withheld = { $name } a retenu ses commandes pendant { $seconds } s.
ruling-rewrote = { $name } a modifié une commande déjà envoyée.
ruling-forbidden = { $name } a envoyé ce que le protocole interdit.
ruling-banned = La ligue a banni { $name }.
ruling-both-away = L'arbitre a perdu le contact avec les deux joueurs.
ruling-too-long = Le temps accordé par l'arbitre est écoulé.
ruling-stopped = L'arbitre a dû s'arrêter.
result-differs-from-referee = Ce jeu calcule une autre partie que celle de l'arbitre.
replay-unreadable = impossible de lire le fichier : { $cause }
replay-not-a-replay = ce n'est pas un fichier de replay
replay-too-large = trop volumineux : un replay contient au plus { $mib } Mio et 6 heures
replay-newer-format = issu d'une version plus récente (format { $version } ; celle-ci lit jusqu'au { $known }) : mets le jeu à jour pour l'ouvrir
replay-newer-rules = issu d'une version plus récente (règles { $version } ; celle-ci a les règles { $known }) : mets le jeu à jour pour l'ouvrir
replay-older-rules = issu d'une version plus ancienne (règles { $version } ; celle-ci joue les règles { $oldest } et suivantes)
replay-other-game = un replay d'un autre jeu, { $name } avec les règles { $version }
replay-damaged = endommagé : { $cause }
replay-checksum-differs = les commandes ne donnent pas la somme de contrôle enregistrée : la première image vérifiée qui diffère est la { $frame }
replay-result-differs = le résultat annoncé diffère : le fichier indique « { $stated } », mais ses commandes donnent « { $computed } »
replay-inputs-after-end = la partie se termine après { $ended ->
    [one] { $ended } image
   *[other] { $ended } images
}, mais les commandes continuent jusqu'à l'image { $frames }
replay-misplaced-state = l'état adopté après { $frame ->
    [one] { $frame } image
   *[other] { $frame } images
} n'est pas à sa place : { $cause }
replay-game-failed = le jeu échoue à l'image { $frame } : { $cause }
replay-no-such-opening = aucune partie ne peut reprendre à l'image { $frame } : la dernière image possible est la { $last }
replay-opening-too-long = trop long pour être repris : { $limit }
replay-bad-record = l'entrée à l'octet { $byte }, après l'image { $frame }, est incohérente
replay-format-zero = sa version de format est 0
replay-header-hash-differs = son en-tête ne correspond pas à son empreinte
replay-ends-in-header = il s'arrête au milieu de son en-tête
replay-hash-differs = son contenu ne correspond pas à son empreinte
replay-goes-on-after-end = il continue après sa fin
result-replay-is-full = La partie s'est arrêtée aux six heures ou 32 Mio que peut contenir un replay.
replay-bad-setup = sa configuration n'est pas valide : { $cause }
replay-opening-too-large = un début de partie contient au plus 7 Mio
replay-opening-too-late = en ligne, la reprise doit se faire dans la première demi-heure
replay-not-a-beginning = ce n'est pas le début d'une partie
replay-match-is-over = sa partie est terminée
replay-state-of-other-frame = c'est un état de l'image { $played }
replay-state-before-play = aucune image n'avait été jouée
result-cut-short = L'enregistrement a été interrompu.
result-no-ending = Non vérifié : le fichier ne dit pas comment la partie s'est terminée.
result-frames-after-end = { $frames ->
    [one] Il reste { $frames } image après la fin, qui ne compte pas.
   *[other] Il reste { $frames } images après la fin, qui ne comptent pas.
}
result-adopted-state = Non vérifié : après une désynchro, la partie a repris depuis l'état de l'hôte à l'image { $frame }.
result-taken-over = Reprise d'un replay à l'image { $frame }, cette course n'établit aucun record.
result-game-failed = Le jeu a subi une erreur : { $cause }.
replay-outcome-won = terminée, gagnée par le siège { $seat }
replay-outcome-drawn = terminée, sans vainqueur
replay-outcome-forfeit = forfait, gagnée par le siège { $seat }
replay-outcome-abandoned = annulée, sans vainqueur
replay-stated-result = { $outcome }, après { $frames ->
    [one] { $frames } image
   *[other] { $frames } images
} avec la somme de contrôle { $checksum }
dismissal-host-left = l'hôte est parti
connect-bad-broadcast = une partie impossible à suivre ({ $error })
result-not-saved = Impossible d'écrire l'enregistrement dans { $path } : { $error }.
result-saving-not-started = Impossible de lancer l'écriture des enregistrements : { $error }.
dial-host-local = l'invitation ne marche que sur le réseau ou le VPN de l'hôte, et seulement tant que ce salon est ouvert. Si tu es ailleurs, envoie-lui plutôt une invitation
dial-host-needs-ipv6 = hors de son domicile, l'invitation ne marche qu'en IPv6, que ton réseau n'a pas. Envoie-lui plutôt une invitation
dial-host-no-route = ce réseau n'a pas accès à Internet
dial-host-silent = son routeur ou son pare-feu ne laisse rien entrer, ou le salon est fermé. Demande-lui de tester son réseau, ou envoie-lui plutôt une invitation
dial-host-refuses = le salon est fermé, ou son routeur ne redirige pas le port. Demande une nouvelle invitation, ou envoie-lui plutôt la tienne
dial-host-another-game = l'invitation est périmée. Demandes-en une nouvelle
dial-no-network = cette machine n'a pas de réseau
dial-silent = aucune réponse n'est arrivée à temps
dial-certificate = son certificat a été refusé ({ $cause })
dial-unavailable = le serveur est occupé ou en panne, et a répondu HTTP { $status }
dial-no-web-socket = le serveur n'a ouvert aucun WebSocket ({ $cause }), vérifie donc l'adresse, et s'il faut ws:// ou wss://
dial-not-sealed = le serveur ne chiffre pas, c'est donc peut-être une ancienne version, que son administrateur doit mettre à jour
dial-no-answer = pas de réponse
dial-name-not-found = son nom n'a pas pu être résolu
dial-hung-up = le serveur a raccroché
dial-no-address = le nom n'a pas d'adresse
dial-bad-certificate-file = SSL_CERT_FILE est illisible : { $error }
dismissal-turned-off = les spectateurs sont désactivés dans ce salon
dismissal-full = le salon a déjà huit spectateurs
dismissal-no-path = l'hôte masque son adresse aux spectateurs, regarde donc via un serveur qui fait relais, ou demande à l'hôte de choisir aussi le chemin direct
dismissal-too-slow = ce spectateur n'a pas suivi le rythme pendant 10 secondes
dismissal-no-room = la connexion des joueurs n'a pas de place pour ce spectateur
dismissal-fell-behind = ce spectateur a pris plus d'une partie de retard
dismissal-nonsense = ce spectateur a envoyé quelque chose d'incohérent
dismissal-misbehaved = ce spectateur a envoyé { $cause }
dismissal-unknown = cette version n'en connaît pas la raison
invitation-missing = ce texte ne contient pas d'invitation : elle commence par { $prefix }, ou a la forme SERVEUR#CODE
invitation-cut-short = l'invitation est tronquée : copie-la en entier
invitation-damaged = l'invitation a été altérée en route : recopie-la, ou demandes-en une nouvelle
invitation-later-release = l'invitation vient d'une version plus récente : il faut la même aux deux joueurs
invitation-too-long = le texte dépasse { $kib } Kio : ne copie que l'invitation
address-not-a-server = { $text } n'est pas une adresse de serveur ({ $cause }) : utilise hôte, hôte:port, ws://hôte:port ou wss://hôte
address-other-scheme = elle commence par { $scheme }://
address-empty-host = hôte vide
address-bad-name = nom de domaine international non valide
address-bad-character = caractère de domaine non valide
address-bad-port = numéro de port non valide
address-bad-ipv4 = adresse IPv4 non valide
address-bad-ipv6 = adresse IPv6 non valide
connect-no-udp-host = aucun hôte ne répond sur { $host } ; vérifie l'adresse et son pare-feu
connect-bad-room-code = il a donné un code de salon incorrect
connect-other-protocol = il parle un autre protocole, ou un plus ancien
connect-io-error = erreur d'E/S : { $cause }
connect-broke = la connexion a été rompue ({ $error })
limit-message-size = message trop volumineux : la limite est de { $bytes } octets
limit-message-rate = trop de messages : la limite est de { $messages } par seconde
limit-backlog = trop de messages non lus : la limite est de { $bytes } octets en attente
limit-crowding = trop de signaux en attente pour un joueur qui ne les a pas lus
limit-share-used-up = trop de signaux et de paquets fiables en attente pour un client qui ne les a pas lus
limit-idle = inactivité trop longue : la limite est de { $seconds } s
limit-address-connections = trop de connexions depuis ton adresse : la limite est de { $connections }
limit-join-rate = trop de nouvelles connexions depuis ton adresse : la limite est de { $connections } par minute
limit-connections = le serveur a trop de connexions : réessaie plus tard
limit-rooms = le serveur a trop de salons : réessaie plus tard
limit-quick-match-full = trop de joueurs attendent une partie rapide : réessaie plus tard
close-stopping = le serveur s'arrête
close-replaced = une connexion plus récente est arrivée avec le même ticket
room-code-empty = le code du salon est vide
room-code-too-long = le code du salon dépasse { $characters } caractères
room-code-character = un code de salon ne peut pas contenir { $character } : utilise les lettres de A à Z, les chiffres et _

## A league: its answers, and its refusals, which follow league-refused

league-not-a-league = { $server } n'est pas une ligue, et n'a donc ni cotes ni classements. Son administrateur peut lancer slipframe-league à la place de slipframe-signaling.
league-unreachable = La ligue sur { $server } est injoignable : { $cause }.
league-versions-differ = Les versions diffèrent : ce jeu a { $ours }, et la ligue a { $theirs }.
league-known-leagues = Impossible de vérifier la clé de la ligue : { $cause }.
league-refused = La ligue a refusé : { $cause }.
league-not-yet-stored = La ligue ne l'a pas encore enregistré : { $cause }.
league-nonsense = La ligue a envoyé quelque chose d'incohérent : { $cause }.
league-gone-silent = elle ne répond plus
league-out-of-turn = une réponse à une autre question
key-not-a-key = ce n'est pas une clé de joueur, qui se compose de { $prefix } et de 64 chiffres hexadécimaux
key-not-a-key-file = { $path } : { $cause }
key-file = impossible d'utiliser le fichier de clé { $path } : { $cause }
league-other-key = La ligue sur { $server } a une autre clé : son ID était { $old }, et c'est maintenant { $id }. Soit son administrateur l'a recréée de zéro, soit quelqu'un se fait passer pour elle. Demande son ID à l'administrateur avant d'accepter.
league-known-elsewhere = { $server } n'est pas une nouvelle ligue : cette adresse mène à celle que tu connais sur { $other } (ID { $id }). Tout ce que tu fais ici, comme une course ou un changement de nom, se passe là-bas.
league-joined-elsewhere = Rien n'a été modifié. { $server } mène à la ligue dont l'ID est { $id }, que tu as rejointe sur { $other }. Ce que tu fais ici se passe là-bas.
league-joined-before = Rien n'a été modifié. { $server } mène à la ligue dont l'ID est { $id }, que tu as déjà rejointe. Si c'était à une autre adresse, celle-ci ne fait peut-être qu'y renvoyer, et ce que tu fais ici se passe là-bas.
league-bad-known-line = la ligne { $number } de { $path } n'est pas une adresse suivie d'un ID
league-bad-greeting = son message d'accueil
league-version = le protocole { $protocol } et les règles { $rules }
result-unrated-over-budget = Cette course n'est pas cotée, car son vainqueur a été en retard ou a roulé de son côté plus de { $seconds } s en tout.
result-unrated-banned = Cette course n'est pas cotée, car son vainqueur a été banni.
result-unrated-newcomer = Ce forfait ne rapporte rien au vainqueur, car le perdant n'a encore terminé aucune course classée.
league-bad-track = un circuit incorrect ({ $cause })
league-other-track = ce n'est pas celui qui était demandé
league-bad-replay = un replay incorrect ({ $error })
league-no-key-yet = sa base de données est en panne, donc pas de mode classé pour l'instant, mais les courses entre amis restent possibles
league-takes-nothing = elle n'accepte aucune donnée
league-connection-broke = la connexion a été rompue
league-watched-node-not-found = le nœud de la course est introuvable
league-not-its-race = ce n'était pas une course de ligue
league-left-before-verdict = tu as quitté la course avant son verdict
league-node-not-found = le nœud qui héberge la course est introuvable
setup-no-such-track = { $name } n'est ni un fichier ni un circuit intégré ({ $tracks })
setup-bad-track = { $name } : { $cause }
setup-catch-up-in-duel = --catch-up est réservé aux courses : un duel garde déjà ses voitures groupées
refusal-track-too-long = un circuit publié mesure au plus { $km } km
refusal-track-code-too-long = son code dépasse { $kb } ko
refusal-track-code-missing = son code n'est pas arrivé
refusal-track-code-differs = son code est celui d'un autre circuit
refusal-name-length = un nom compte de 1 à { $letters } lettres
refusal-name-invisible = un nom ne peut pas contenir U+{ $code } à cet endroit, car ce caractère ne s'affiche pas
refusal-name-lone-mark = un nom ne peut pas contenir l'accent U+{ $code } sans lettre dessous
refusal-name-reserved = ce nom est réservé
refusal-gone = la connexion a pris fin
refusal-other-address = l'identification a été faite pour une autre adresse que celle de cette ligue
refusal-unreadable = un message est illisible
refusal-message-size = un message est trop volumineux : la limite est de { $bytes } octets
refusal-message-rate = trop de messages : la limite est de { $messages } par seconde
refusal-restarting = elle redémarre : réessaie dans quelques minutes
refusal-rerouted = son proxy envoie désormais ceux qui attendent ici vers un autre nœud
refusal-storage = ton adresse a épuisé son quota de stockage pour l'instant : la limite est de { $kb } ko par jour
refusal-unknown = cette clé n'est pas inscrite
refusal-banned = ce joueur est banni
refusal-name-taken = ce nom est pris, ou ressemble à un nom déjà pris
refusal-sign-ups = trop d'inscriptions et de changements de nom depuis ton adresse : la limite est de { $changes } par jour
refusal-same-key = cette clé attend déjà un adversaire, et une clé ne peut pas s'affronter elle-même
refusal-code-in-use = deux joueurs courent déjà sous ce code
refusal-watch-code = les codes de ce type servent aux spectateurs, choisis-en donc un autre
refusal-nothing-to-watch = aucune course classée n'est en cours sous ce code
refusal-full = elle ne peut pas arbitrer plus de courses : réessaie plus tard
refusal-races-at-once = { $races ->
    [one] cette clé participe déjà à { $races } course classée, ce qui est la limite
   *[other] cette clé participe déjà à { $races } courses classées, ce qui est la limite
}
refusal-spectators = { $spectators ->
    [one] cette course a { $spectators } spectateur, ce qui est la limite
   *[other] cette course a { $spectators } spectateurs, ce qui est la limite
}
refusal-daily-races = { $races ->
    [one] tu as fait { $races } course classée en 24 heures, ce qui est la limite
   *[other] tu as fait { $races } courses classées en 24 heures, ce qui est la limite
}
refusal-unrated-wins = { $races ->
    [one] tu as gagné aujourd'hui { $races } course qui n'a pas pu être cotée, car ta liaison a été trop longtemps en retard. La file d'attente te sera rouverte à minuit UTC, et tu peux toujours affronter un ami par code
   *[other] tu as gagné aujourd'hui { $races } courses qui n'ont pas pu être cotées, car ta liaison a été trop longtemps en retard. La file d'attente te sera rouverte à minuit UTC, et tu peux toujours affronter un ami par code
}
refusal-too-far = ton aller-retour jusqu'à elle prend { $ms } ms, et les courses classées exigent { $limit } ms ou moins
refusal-race-lost = elle a redémarré et n'a plus trace de la course, qui ne pénalise personne
refusal-race-over = la course s'est terminée en ton absence, et le résultat est sur sa page
refusal-unknown-track = elle ne connaît pas ce circuit : les classements sont réservés aux circuits intégrés ou publiés, à leur taille d'origine
refusal-removed-track = son administrateur a supprimé ce circuit
refusal-withdrawn-track = ce circuit a été retiré par son auteur
refusal-not-the-author = tu n'as pas publié ce circuit
refusal-track-of-the-week = c'est le circuit de la semaine, actuelle ou prochaine : retire-le une fois son classement clos
refusal-unknown-week = elle ne connaît pas cette semaine
refusal-bad-track = ce circuit ne peut pas être publié : { $cause }
refusal-builds = { $tracks ->
    [one] elle construit déjà { $tracks } circuit pour toi, ce qui est la limite
   *[other] elle construit déjà { $tracks } circuits pour toi, ce qui est la limite
}
refusal-tracks = { $tracks ->
    [one] tu as publié { $tracks } circuit, ce qui est la limite
   *[other] tu as publié { $tracks } circuits, ce qui est la limite
}
refusal-times = { $boards ->
    [one] tu as un temps dans { $boards } classement, ce qui est la limite
   *[other] tu as des temps dans { $boards } classements, ce qui est la limite
}
refusal-trial-laps = un contre-la-montre classé compte de 1 à { $laps } tours
refusal-duplicate = ce tour est identique, image par image, à un tour qu'elle a déjà enregistré
refusal-copied-from-author = sur une longue portion, ce tour est piloté exactement comme celui de l'auteur du circuit
refusal-copied-from-player = sur une longue portion, ce tour est piloté exactement comme celui d'un autre joueur
refusal-no-replay = elle n'a pas de replay de cette course
league-result-on-disk = sa base de données n'accepte aucun résultat pour le moment. Celui-ci est conservé, et il comptera
league-result-in-memory = sa base de données et son disque sont en panne, donc ce résultat ne comptera que si l'un des deux est réparé avant qu'elle ne s'arrête
refusal-database-down = sa base de données est en panne, donc pas de mode classé pour l'instant, mais les courses entre amis restent possibles
refusal-disk-full = son disque est plein, donc pas de mode classé pour l'instant, mais les courses entre amis restent possibles
refusal-database-read-only = sa base de données est en lecture seule, donc pas de mode classé pour l'instant, mais les courses entre amis restent possibles
refusal-database-busy = sa base de données est occupée, et rien n'a été modifié : réessaie
refusal-database-unconfirmed = sa base de données a cessé de répondre, et on ne sait pas si l'opération a été faite
refusal-database-fault = sa base de données a une anomalie, précisée dans le journal de son administrateur
refusal-track-name-built-in = { $name } est un circuit intégré, choisis donc un autre nom
refusal-trial-never-started = la tentative n'a pas commencé dans un délai de { $seconds } s
refusal-trial-paused = la tentative, ou sa connexion, a été suspendue plus de { $seconds } s
refusal-trial-lagged = la tentative a pris plus de { $seconds } s de retard sur l'horloge
refusal-trial-rushed = la tentative a pris plus de { $seconds } s d'avance sur l'horloge
refusal-trial-too-long = la tentative a duré plus de { $minutes ->
    [one] { $minutes } minute
   *[other] { $minutes } minutes
}
refusal-trial-given-up = la tentative a été abandonnée avant l'arrivée
refusal-trial-bad-inputs = les commandes de la tentative ont été modifiées après leur envoi, ou sont illisibles

## Track files

rules-bad-laps = une course compte de 1 à { $most } tours, pas { $laps }
rules-impossible-state = l'état de la course a une valeur impossible ({ $part })
track-short-once-rounded = le tour est trop court une fois ses virages arrondis
track-too-many-passes = la piste passe trop de fois à cet endroit
track-squeezed = la piste se resserre trop ici pour deux voitures
track-doubles-back = la piste se replie sur elle-même ici
track-runs-into-itself = la piste se chevauche ici, sans place pour une barrière ou un pont
track-too-many-points = le circuit a plus de 100 000 points
track-in-list = { $key } : { $cause }
track-at-line = ligne { $line } : { $cause }
track-with-advice = { $cause } ; { $advice }
advice-scale = essaie --scale { $scale }
advice-enlarge = essaie un --scale plus grand
advice-shrink = un --scale plus petit le réduit
advice-check-order = un point est-il dans le désordre ?
advice-check-order-or-scale = un point est-il dans le désordre ? Sinon, essaie --scale { $scale }
advice-move-apart = écarte les points à cet endroit
toml-bad-patch = chaque entrée de { $key } s'écrit [début, fin] ou [début, fin, décalage, décalage], en mètres
toml-bad-pad = chaque entrée de { $key } s'écrit [distance, décalage], en mètres
toml-bad-obstacle = chaque entrée de { $key } s'écrit [distance, décalage, rayon], en mètres
item-outside-lap = cet élément est hors du tour, qui va de 0 à { $length } m
item-ends-before-start = la zone doit finir après son début ; coupe en deux celle qui franchit le départ
item-no-width = la zone n'a aucune largeur à moins de { $reach } m de la piste
item-bad-radius = un rayon va de { $shortest } m à { $longest } m
item-near-start = garde-les à { $distance } m du départ
track-too-many-items = le circuit a plus de 1 000 zones, boosters et obstacles
item-leaves-no-gap = cet élément ne laisse aucun passage de 3 m à une voiture
item-beside-road = cet élément est à côté de la piste
item-too-many-patches = plus de 6 zones et boosters sont côte à côte ici
item-behind-barrier = cet élément est derrière la barrière
item-too-many-obstacles = il y en a plus de 6 regroupés ici
track-open-loop = la boucle est ouverte : le dernier point est à { $gap } m du premier, et aucun autre intervalle ne dépasse { $step } m
track-negative-width = une largeur est négative : { $width } m
track-too-few-points = trop peu de points : il en faut { $needed } pour un circuit, et celui-ci en a { $count }
track-stray-point = le tour dépasse 100 km : ce point est à { $distance } m de celui de la ligne { $line }
track-too-long = le tour dépasse 100 km
track-too-narrow = la piste fait { $actual } m de large, trop peu pour deux voitures, qui ont besoin de { $needed } m
track-too-wide = la piste s'étend sur { $actual } m d'un côté, et la limite est de { $limit } m
track-too-short = le tour mesure { $actual } m, et il en faut { $needed }
track-bad-run-off = run_off vaut { $actual } m, hors de la plage de 0 à { $limit } m
track-from-later-release = le circuit contient quelque chose que cette version ne connaît pas
toml-too-large = le fichier dépasse { $limit } ko
toml-invalid = ce n'est pas du TOML valide : { $detail }
toml-key-twice = { $key } figure deux fois
toml-needs-list = { $key } doit être une liste
toml-needs-metres = { $key } doit être un nombre de mètres, positif ou nul
toml-needs-text = { $key } doit être un texte entre guillemets
toml-needs-seconds = { $key } doit être un nombre de secondes, jusqu'à une heure
toml-needs-setting = { $key } doit valoir "country", "harbour", "desert", "snow" ou "city"
toml-no-points = trop peu de points : le fichier n'a pas de liste nommée points
toml-unknown-key = { $key } n'est pas une clé ; utilise name, setting, author_time, width, run_off, points, dirt, ice, boost_pads et obstacles
toml-bad-point = un point s'écrit [x, y] ou [x, y, width], chaque valeur étant un nombre fini de mètres
code-not-from-editor = le code n'est pas celui d'un circuit de l'éditeur
code-damaged = le code du circuit est endommagé ou tronqué : copie-le en entier, jusqu'au ]
code-from-later-release = le code du circuit vient d'une version plus récente
code-missing = ce n'est pas un code de circuit, qui commence par { $start }
code-too-large = le code contient plus de { $limit } ko
fault-remove-item = Retire cet élément d'un clic droit.
fault-draw-loop = Trace une boucle.
fault-undo = Annule la dernière modification.
fault-of-dirt = terre : { $cause }
fault-of-ice = glace : { $cause }
fault-of-pads = boosters : { $cause }
fault-of-obstacles = obstacles : { $cause }
fault-lengthen = Écarte davantage les points.
fault-widen = Élargis la piste ici.
fault-shrink = Réduis sa taille.
fault-round-corner = Arrondis le virage : écarte ses points, ou retires-en un.
fault-move-apart = Écarte les deux tronçons. Pour un pont, croise-les plus à angle droit, avec 100 m de piste entre eux.
import-border-too-short = trop peu de points : un bord en a moins de 3
import-width-replaced = La piste dessinée ne fait pas entre 5 et 60 m de large : sa largeur est fixée à 12 m.
import-too-many-points = le fichier a plus d'un million de points ; exporte moins de tours, ou moins de positions par seconde
csv-width-twice = { $one } et { $other } pourraient désigner la même largeur ; n'en garde qu'une
csv-one-side-only = { $column } est la largeur d'un côté, et celle de l'autre manque
csv-no-axes = aucune paire de colonnes ne s'appelle x et y, easting et northing, ou latitude et longitude
csv-needs-header = { $count } colonnes sont ambiguës sans un en-tête tel que { $header }
csv-degrees-order = ce sont des degrés, mais dans quel ordre ? Ajoute lat,lon ou lon,lat sur une ligne au-dessus
csv-column-number = la colonne { $number }
csv-columns = Colonnes : { $list }.
csv-no-width = Aucune n'est une largeur : la piste fait donc 12 m de large.
csv-column-times = { $column } fois { $factor }
csv-use = { $column } donne { $what }
csv-use-one-border = { $column } donne { $what } d'un bord
csv-use-other-border = { $column } donne { $what } de l'autre
csv-ignored = Colonnes ignorées : { $list }.
csv-ignored-and-more = Colonnes ignorées : { $list } et d'autres.
csv-no-rows = trop peu de points : le fichier n'a aucune ligne de nombres (x, y, largeur droite, largeur gauche)
csv-cone-map = c'est un plan de cônes, pas un tour : fournis la ligne qui passe entre les cônes, dans le sens de la course
csv-hemispheres = Les hémisphères sont toutefois lus dans leurs propres colonnes.
csv-two-borders = Les lignes décrivent deux bords.
csv-row-too-long = la ligne a plus de colonnes que le fichier, qui en a { $count } ; avec des virgules décimales, sépare les valeurs par des points-virgules
csv-quantity-x = la coordonnée x
csv-quantity-y = la coordonnée y
csv-quantity-longitude = la longitude
csv-quantity-latitude = la latitude
csv-quantity-right-width = la largeur droite
csv-quantity-left-width = la largeur gauche
csv-quantity-width = la largeur
csv-list = { $list }, { $next }
csv-sentences = { $sentences } { $next }
import-degrees-swapped = { $x } et { $y } ne sont pas une longitude et une latitude ; sont-elles inversées ?
import-not-degrees = { $x } et { $y } ne sont pas une longitude et une latitude ; exporte le fichier en degrés décimaux WGS 84
import-is-png = c'est une image PNG
import-is-jpeg = c'est une image JPEG
import-is-gif = c'est une image GIF
import-is-pdf = c'est un document PDF
import-is-zip = c'est une archive ZIP, comme les fichiers XLSX et ODS
import-is-gzip = c'est une archive gzip, comme les fichiers SVGZ
import-is-xls = c'est un classeur XLS
import-is-shapefile = c'est un shapefile
import-is-numpy = c'est un tableau NumPy
import-is-sqlite = c'est un GeoPackage ou une autre base SQLite
import-unread-format = { $verdict }, et ce format n'est pas lu : un circuit est en TOML, CSV, GeoJSON, GPX, KML ou SVG
import-is-tcx = c'est du TCX
import-is-osm = c'est du XML OpenStreetMap
import-is-opendrive = c'est de l'OpenDRIVE
import-is-web-page = c'est une page web (télécharge le fichier brut)
import-is-other-xml = c'est du XML d'un autre type
import-is-of-type = c'est un fichier de type { $extension }
import-is-nmea = c'est un journal NMEA
geojson-bad-start = ce n'est pas du GeoJSON valide, qui commence par { $brace }
import-is-binary = c'est un fichier binaire
import-misnamed-toml = cela ressemble à du TOML, dont le nom de fichier doit finir par .toml
import-is-topojson = c'est du TopoJSON
import-is-other-json = c'est du JSON, mais pas du GeoJSON
geojson-invalid = ce n'est pas du GeoJSON valide : { $detail }
gpx-bad-point = la valeur { $name } d'un point manque, ou n'est pas un nombre
kml-archive-too-large = l'archive contient plus de 64 Mio ; décompresse-la d'abord
kml-archive-damaged = impossible de décompresser l'archive : { $cause }
kml-bad-point = { $point } n'est pas une longitude, une latitude et une altitude, avec des points décimaux
import-ends-apart = la boucle est ouverte : ses extrémités sont à { $gap } m l'une de l'autre, après { $rest } m de piste
import-recording-jumps = la boucle est ouverte : l'enregistrement fait un saut de { $jump } m, sur un tour de { $lap } m
import-gap-closed = La ligne se termine à { $gap } m de son début. Une ligne droite comble l'écart.
import-out-and-back = la ligne fait un aller-retour sur elle-même, ce n'est donc pas un tour de circuit
import-start-moved = La ligne commence dans un virage serré : le départ est déplacé sur une ligne droite.
import-smoothed = Les points étaient bruités, et ont été lissés.
import-thinned = Les points sont réduits à un tous les 2 m.
import-one-lap = Le circuit est le seul tour complet du fichier.
import-mean-of-laps = Le circuit est la moyenne de { $count } tours.
import-partly-read = Seule une partie du fichier a pu être lue ({ $damage }).
svg-unit = Une unité du dessin est comptée pour { $scale } m.
import-runs-clockwise = Le fichier n'indique pas le sens de la course : le tour se fait dans le sens horaire. « Inverser », dans l'éditeur, change ce sens.
import-runs-anticlockwise = Le fichier n'indique pas le sens de la course : le tour se fait dans le sens antihoraire. « Inverser », dans l'éditeur, change ce sens.
import-near-degrees = { $points }, vers la latitude { $latitude } et la longitude { $longitude } : { $cause }
import-near-place = vers x { $x } et y { $y } : { $cause }
import-some-point = un point
import-point = point { $number }
import-points = points { $first } à { $last }
import-too-large = le fichier dépasse { $limit } Mio
import-unlikely-length = Peu de circuits sont aussi longs. Si son unité n'est pas le mètre, indique --scale.
import-edge-of-shape = Le circuit est le contour d'une forme pleine.
import-longest-line = Le fichier contient { $count } lignes. Le circuit est la plus longue boucle de route parmi elles, et l'éditeur montre les autres.
import-no-lap-along-line = aucun tour ne suit cette ligne
import-no-line = trop peu de points : le fichier n'a ni ligne ni contour
import-several-circuits = le fichier contient { $count } circuits ou plus ; choisis-en un dans l'éditeur
import-two-borders = Deux lignes courent côte à côte, et sont prises pour les bords de la piste.
import-ribbon = La piste est dessinée comme un ruban plein, et le circuit en suit le milieu.
svg-bad-path = les données d'un tracé sont illisibles
svg-too-large = le dessin est trop grand, ou réutilise ses éléments trop souvent ou sur trop de niveaux
svg-bad-transform = une transformation est illisible
svg-shape-too-far = une forme s'étend à plus de 100 000 km de l'origine
svg-closed-repeatedly = un tracé est refermé encore et encore
xml-invalid = ce n'est pas du XML valide : { $detail }
xml-cut-short = le fichier est tronqué
xml-empty = il n'a aucun élément
xml-too-deep = des éléments sont imbriqués sur plus de { $limit } niveaux
xml-too-many-elements = le fichier a plus d'un million d'éléments
csv-cell-missing = il manque { $what }
csv-cell-wrong-mark = { $what } vaut { $cell }, mais le séparateur décimal du fichier est « { $mark } »
csv-cell-no-number = { $what } vaut { $cell }, qui n'est pas un nombre, ou est trop grand
csv-too-many-cells = la ligne a plus de 16 384 cellules
track-corner-too-tight = la piste se replie sur elle-même ici, trop serré pour qu'une voiture puisse tourner
read-failed = impossible de lire { $path } : { $cause }
read-too-large = il dépasse { $limit } ko
import-name-not-text = Le nom « { $name } » contenait des octets qui ne sont pas du texte. Saisis-le à nouveau, et enregistre le fichier en UTF-8.
