## Getting in

start =
    Привет! Я подбираю для вас посты и учусь на ваших 👍 и 👎.

    О чём вам интересно читать? Например: космос, базы данных, без политики
start-again = С возвращением! О чём ещё вам интересно читать?
invite-only = Этот бот работает по приглашениям. Попросите ссылку у его администратора.
start-first = Чтобы начать, отправьте /start
invite-invalid = Ссылка устарела или уже использована. Попросите у администратора новую.
banned = Администратор закрыл вам доступ к боту. Команды /export и /forget по-прежнему работают.
private-only = Я работаю только в личных чатах. Напишите @{ $username }.
unknown-command = Такой команды я не знаю. Список команд: /help
failed = У меня что-то сломалось. Попробуйте ещё раз.
dismissed = Ничего не изменилось.
help =
    Я подбираю для вас посты и учусь на ваших 👍 и 👎. Реакция считается так же, как кнопка. Чтобы убрать оценку, нажмите на неё ещё раз.

    { $commands }

    Чтобы добавить источник, пришлите адрес сайта или ленты либо файл OPML.

command-feed = Следующий пост
command-interests = Что вы хотите читать
command-mute = Что вам не показывать
command-sources = Откуда берутся посты
command-saved = Сохранённые посты
command-hidden = Что скрыли ваши фильтры
command-why = Почему пост не показан
command-search = Поиск по словам и по смыслу
command-digest = Подборка раз в день или в неделю
command-pause = Временно ничего не присылать
command-stats = Ваше чтение на графике
command-settings = Язык, часовой пояс, тихие часы
command-privacy = Что я о вас храню
command-export = Все ваши данные одним файлом
command-forget = Стереть все ваши данные
command-readers = Читатели и блокировки
command-reports = Жалобы на посты
command-broadcast = Сообщение всем читателям
command-evaluate = Измерить качество ранжирования
command-experiment = Проверить ранжирование на читателях
command-help = Как это работает
command-status = Состояние бота
command-invite = Ссылка для нового читателя
command-models = Обученные модели и их проверки
command-retrain = Обучить модель сейчас
command-rollback = Вернуться к прежней модели

button-feed = ▶️ К ленте
button-just-feed = Просто покажи посты
button-next = ⏭ Дальше
button-add = ➕ Добавить
button-replace = Заменить мои интересы
button-only-new = Оставить только названные сейчас
button-everything = Убрать интересы, показывать всё
button-join = Одна тема: { $phrase }
button-offer = ➕ В интересы: «{ $phrase }»
button-cancel = Отмена
button-remove = Удалить
button-packs = 📦 Готовые наборы
button-agree = Даю согласие
button-approve = Одобрить
button-decline = Отклонить
button-save = 🔖 Сохранить
button-follow = ⭐ Следить за источником
button-mute = 🔇 Скрыть источник
button-mute_domain = 🚫 Скрыть { $domain }
button-report = 🚩 Пожаловаться
button-more = 🔁 Ещё похожее
button-previous = ↩ Прошлая карточка
button-dislike_topic = Не моя тема
button-dislike_source = Плохой источник
button-dislike_advert = Реклама
button-dislike_seen = Уже знаю
button-example = 👍 Хочу такие посты
button-undo = ↩ Отменить
button-find-sources = 📦 Источники: «{ $interest }»
button-opml = ⬇️ Скачать OPML
button-why = ❓ Почему это?
button-back = ◀ Назад
button-show = 👁 Всё равно показать
button-show-number = 👁 Показать № { $number }
button-allow = ↩ Вернуть: { $cause }
button-all-languages = Все языки
button-rollback = Откатить
button-expired = Эта кнопка больше не работает.

## Cards

motive-interest = 🎯 { $interest }
motive-near_interest = 🔎 ближе всего к теме «{ $interest }»
motive-likes = 👍 похоже на то, что вам нравилось
motive-fresh = 🆕 из последнего
motive-exploration = 🎲 чтобы узнать ваш вкус
motive-followed = ⭐ вы следите за источником
motive-community = 👥 нравится похожим читателям
motive-trending = 🔥 сейчас популярно
motive-little_seen = 🌱 малоизвестный источник
motive-unread = 📄 из непрочитанного
motive-similar = 🔁 ещё похожее
motive-search = 🔎 вы его открыли
motive-requested = 👁 по вашей просьбе
also-in = ещё в { $count } { $count ->
        [one] источнике
       *[other] источниках
    }
age-now = только что
age-minutes = { $count } мин назад
age-hours = { $count } ч назад
age-days = { $count } { $count ->
        [one] день
        [few] дня
       *[many] дней
    } назад
age-months = { $count } { $count ->
        [one] месяц
        [few] месяца
       *[many] месяцев
    } назад
age-years = { $count } { $count ->
        [one] год
        [few] года
       *[many] лет
    } назад
noted-dislike_topic = Учту: этой темы будет меньше. Скрыть её совсем: /mute
noted-dislike_source = Учту: этого источника будет меньше. На тему это не повлияет.
noted-dislike_advert = Учту, что это реклама. На тему это не повлияет.
noted-dislike_seen = Учту, что вы это уже знаете. На тему это не повлияет.
nothing-similar = Похожих постов, которых вы не видели, у меня нет.
no-previous = Это ваша первая карточка.
card-passed = Эту карточку вы уже пролистали. Следующая: /feed
card-too-old = Сохранил. Карточка слишком старая, отметить её не могу.
card-gone = Этого поста у меня больше нет. Следующий: /feed
feed-ended = Пока всё: непрочитанного не осталось. Загляните в /feed позже или пришлите адрес сайта, чтобы добавить его.
ranking-unavailable = Сейчас это недоступно: часть бота запускается или не отвечает. Попробуйте через минуту.
feed-preparing = Я ещё читаю свежие посты. Попробуйте /feed через минуту.
feed-no-sources = У меня пока нет источников. Пришлите адрес сайта или ленты либо откройте /sources.

saved-title = { $count ->
        [0] Вы ничего не сохранили. Чтобы сохранить пост, нажмите ⋯ под ним.
       *[other] Сохранённые посты ({ $count }). Номер открывает карточку.
    }

## Why a post was shown

reasons-title = Почему я показал «{ $title }»:
reason-interest = Пост подходит под ваш интерес «{ $interest }».
reason-near_interest = С вашим интересом «{ $interest }» пост совпадает неточно, но он из ближайших, что у меня были.
reason-followed = Вы следите за источником «{ $source }».
reason-likes = Пост похож на те, что вам понравились.
reason-liked-post = Пост похож на «{ $title }», который вам понравился.
reason-community = Пост понравился читателям с похожим вкусом.
reason-trending = Пост привлёк больше внимания, чем остальные.
reason-little_seen = Этот источник видят редко, и я дал ему шанс.
reason-exploration = Я попробовал что-то новое, чтобы узнать ваш вкус.
reason-fresh = Пост был одним из самых свежих.
reason-unread = Особой причины нет: это лучшее из того, что вы ещё не видели.
reason-similar = Вы попросили похожее на один из прошлых постов.
reason-similar-post = Вы попросили похожее на «{ $title }».
reason-search = Вы открыли его из списка.
reason-requested = Пост был скрыт, и вы попросили его показать.
reason-story = О том же { $count ->
        [one] пишет ещё { $count } источник
        [few] пишут ещё { $count } источника
       *[many] пишут ещё { $count } источников
    }, а сюжет я показываю один раз.
ranked-by-model = Пост выбрала модель { $id }, обученная на оценках читателей этого бота.
ranked-untrained = Пост выбран по готовым правилам, без обученной модели.

## Why a post was not shown

why-how = Пришлите /why и ссылку на пост одним сообщением, и я скажу, почему его нет в вашей ленте.
why-unknown = Среди постов, из которых я сейчас выбираю, такой ссылки нет. Либо её не было в ваших источниках, либо пост слишком старый, либо такой новый, что я его ещё не прочитал.
why-shown = Я его уже показывал.
why-retelling = О том же рассказывает другой пост, а каждый сюжет я показываю один раз.
why-muted_source = Вы скрыли источник «{ $cause }».
why-muted_domain = Вы скрыли сайт { $cause }.
why-muted_word = В нём встречается то, что вы скрыли: «{ $cause }».
why-muted_topic = Похоже, он на тему, которую вы скрыли: «{ $cause }».
why-language = Его языка нет среди ваших: { $cause }.
why-advert = Он помечен как реклама.
why-age = Он слишком старый, а для вас есть посты новее.
why-not_retrieved = Он не скрыт, но к нему не привели ни ваши интересы, ни оценки, ни источники, за которыми вы следите.
why-other_turn = Он ждёт своей очереди: следующая карточка достанется другой части вашей ленты.
why-light_ranker = Я его рассматривал, но при первом, грубом отборе нашлось слишком много более подходящих постов.
why-waiting = Он не скрыт и ждёт своей очереди. Место в ней: { $place }.
hidden-title = Последние посты, которые я от вас скрыл:
hidden-none = Из недавних постов от вас ничего не скрыто.
hidden-unavailable = Этот пост я уже показывал, или его у меня больше нет.

## Languages

languages-all = Я показываю посты на всех языках. Чтобы читать только на некоторых, выберите их. Рядом с языком указано число постов.
languages-chosen = Показываю посты только на этих языках: { $names }. Посты, язык которых я не определил, тоже приходят.
languages-none = У меня пока нет постов, язык которых я определил, так что выбирать не из чего.

## Interests and exclusions

interests-title = Ваши интересы:
interests-none = Интересы не указаны, поэтому я ориентируюсь на ваши оценки.
interest-line = • { $interest } — { $count ->
        [0] точных совпадений пока нет
        [one] { $count } пост
        [few] { $count } поста
       *[many] { $count } постов
    }
interest-broad = «{ $interest }» — широкая тема. Направления из её постов отмечены ➕.
interests-hidden = Скрываю: { $phrases } (/mute)
interests-ask = Напишите через запятую темы, которые добавить.
exclusions-title = Скрываю посты на эти темы:
exclusions-none = Скрытых слов и тем нет.
exclusions-ask = Напишите слова, темы или сайты, которые не хотите видеть.
muted-sites-title = Скрываю посты этих сайтов и источников:
muted-sites-none = Скрытых сайтов и источников нет.
mute-channel-how = Чтобы скрыть канал, нажмите ⋯ под любым его постом.
stray-text = Изменить вашу ленту?
stray-interests = Показывать: { $phrases }
stray-exclusions = Скрывать: { $phrases }
not-understood = Я не нашёл здесь темы. Напишите несколько, например: космос, кулинария
topics-offer = Или выберите из того, о чём у меня есть посты:
topics = технологии, программирование, искусственный интеллект, безопасность, наука, космос, здоровье, экономика, бизнес, политика, спорт, футбол, кино, музыка, игры, история, путешествия, кулинария, автомобили, дизайн
too-much-message = Слишком длинно. Предел знаков в сообщении: { $limit }. Ничего не изменилось.
too-much-phrases = Слишком много. Предел тем в списке: { $limit }. Ничего не изменилось.
too-much-phrase = Слишком длинная тема. Предел знаков в ней: { $limit }. Разделяйте темы запятыми. Ничего не изменилось.

## Search and examples

search-ask = Что найти? Не длиннее { $limit } знаков.
search-found = Посты по запросу «{ $query }». Номер открывает карточку.
search-nothing = По запросу «{ $query }» ничего не нашлось.
example-offer = Сохранить этот пост как пример того, что вам нужно? Он повлияет только на вашу ленту и не пойдёт в обучение общих моделей.
example-no-text = В этом посте нет текста, так что учиться мне не на чем.
example-kept = Сохранено. Он считается постом, который вам понравился.
example-dropped = Пример удалён.

## The terminal

demo-welcome = Это настоящий бот на примерах постов, написанных моделью. Введите сообщение или номер кнопки. Выход: /quit
