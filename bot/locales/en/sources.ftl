## Sources

source-added = Added { $name } to your sources.
source-added-shared = Added { $name } to the catalogue. Every reader can get its posts.
source-added-secret = Added { $name } for you alone, since its address seems to hold a key. If you share it, every reader gets its posts and their links.
button-share = 👥 Share with every reader
button-make-private = 🔒 Make private
feeds-kept-private = Kept for you alone, since their addresses seem to hold a key: { $count }. You can share them in /sources.
faults-more = …and { $count } more.
source-known = You already have { $name }.
source-empty = The feed is empty now. I will keep checking it.
source-fault = ⚠️ { $name }: { $cause }
source-remove = Remove { $name } from your sources?
source-remove-shared = Remove { $name } from the catalogue, for every reader?
sources-title = Your own sources (🔒): { $own }. In the shared catalogue: { $shared }.
source-own = Only those who added this source get its posts.
source-shared = It is in the shared catalogue.
source-your-ratings = Your ratings: 👍 { $likes }, 👎 { $dislikes }
source-all-ratings = Everybody's: 👍 { $likes }, 👎 { $dislikes }
sources-dead = { $count ->
        [one] This source has
       *[other] These sources have
    } been failing for three days. I will try once a day; /sources can remove { $count ->
        [one] it
       *[other] them
    }.
opml-nothing = You have added no feeds of your own.
packs-own = Each pack adds a few well-known feeds to your own sources.
packs-for = None of your sources seems to write about “{ $interest }”. The surest cure is to send me the address of a site that does. These packs come nearest:
sources-hint-reader = To add one, send me its address or an OPML file. What you add is not shown to other readers.
sources-hint-admin = To add one, send me its address or an OPML file. What you add is shared with every reader, unless its address seems to hold a key. One tap switches that.
feeds-queued = { $new ->
        [0] No new feeds.
        [one] Added { $new } feed. I will tell you whether it works.
       *[other] Added { $new } feeds. I will tell you whether they work.
    }{ $known ->
        [0] { "" }
       *[other] { " " }Already there: { $known }.
    }
feeds-report = { $failed ->
        [0] The new feeds work ({ $working }). Try /feed.
       *[other] New feeds that work: { $working }. These failed, and I will keep trying them unless you remove them in /sources:
    }
opml-empty = That OPML file lists no feeds.
opml-too-large = I read OPML files of up to { $limit } MB.
opml-too-many = I add up to { $limit } feeds at a time. Nothing was added.

fault-invalid_address = this is not a web address
fault-private_address = the address is on a private network
fault-fake_address = a VPN on my server hides the site's real address; the admin can fix that with `winnow doctor`
fault-proxy = my proxy could not connect to it
fault-secret = its address seems to hold a key
fault-telegram = Telegram pages cannot be read as feeds
fault-unreachable = the server cannot be reached
fault-certificate = the server's certificate is not valid
fault-timeout = the server took too long
fault-too_large = it is too large
fault-too_many_redirects = there are too many redirects
fault-http_status = the server answered with error { $status }
fault-not_a_feed = this is not a feed, and I found none there
fault-not_opml = this is not an OPML file
fault-internal = I failed to read or store it

## Channels

channel-how = I can read a Telegram channel only if its owner adds me to it as an admin and agrees. If its author has a website, send me that address instead.
channel-consent =
    I was added to your channel { $name }.

    Do you agree that I store its new posts, show them to this bot's readers, and use them to rank their feeds, which includes training this bot's ranking models?

    You can withdraw at any time by removing me from the channel. I then delete its posts.
channel-agreed = Thank you. I will start reading { $name } once this bot's admin approves it.
channel-request = The owner of the channel { $name } offers it to the catalogue.
channel-approved = { $name } is in the catalogue. Its new posts will reach readers.
channel-declined = { $name } will not be added. I have left the channel and kept nothing.

