## Admins

packs = Каждый набор добавляет в каталог несколько известных лент.
packs-first-run = Вы администратор этого бота, а его каталог пока пуст. Выберите набор известных лент или пришлите адрес либо файл OPML.
invite-link =
    Ссылка для одного читателя, действует { $days } { $days ->
        [one] день
        [few] дня
       *[many] дней
    }:
    { $link }
chat-paused = Telegram запретил мне писать в чат { $chat } на { $minutes } мин. Его сообщения подождут; остальные чаты работают.

## Models

ranker-model = модель { $id }
ranker-untrained = ранжирование без обучения
models-title = Сейчас работает { $ranker }.
models-none = Обученных моделей пока нет. Попробовать сейчас: /retrain
model-line = Модель { $id }, { $time }
model-erased = Модель { $id }, { $time }, больше не хранится
model-rolled-back = Модель { $id }, { $time }, отозвана
trial-too_little_data = Слишком мало данных, чтобы обучить и проверить модель (примеров: { $examples }). Ранжирование не изменилось.
trial-not_better = Не принята: она не лучше действующего ранжирования с учётом шума (примеров: { $examples }).
trial-promoted = Принята: она лучше действовавшего ранжирования (примеров: { $examples }).
trial-figures = На { $sittings } { $sittings ->
        [one] отложенном читателе-дне
       *[other] отложенных читателе-днях
    } она верно упорядочила { $challenger }% пар ответов против { $incumbent }%; шум мог бы дать перевес в { $margin } п. п.
networks-features = Сети, дающие признаки для ранжирования: { $names }.
networks-sources = Сети, подбирающие кандидатов: { $names }.
networks-off = Сети, которые ничего не добавили и выключены: { $names }.
training-reembedding = Посты обрабатываются заново, обучение ждёт этого. Осталось: { $posts }.
training-started = Обучение началось. Я сообщу, чем оно закончится.
training-too_few_answers = Учиться пока не на чем. Ответов на карточки: { $has }, а нужно { $needs }.
training-nothing_new = С прошлого обучения никто не отвечал на карточки, так что учиться нечему. Модели: /models
training-failed = Обучение не удалось: { $error }. Подробности в журнале бота.
rollback = Откатить модель { $id }? Вместо неё сразу заработает { $heir }.
rollback-nothing = Работает ранжирование без обучения, откатывать нечего.

## Status

status =
    Читателей: { $readers }
    Общих источников: { $shared_sources } (с ошибками: { $failing_shared })
    Личных источников: { $private_sources } (с ошибками: { $failing_private })
    Постов: { $posts }
    База данных: { $megabytes } МБ; на диске бота свободно { $free } ГБ

    За последние сутки
    Новых постов: { $posts_today }
    Карточек: { $cards_today }, 👍 { $likes_today }, 👎 { $dislikes_today }
status-worker =
    Работает { $ranker } ({ $device })
    Энкодер: { $encoder }
    Постов в работе: { $live }; ждут обработки: { $backlog }
status-ranking-silent = ⏳ Ранжирование пока не отвечает: модели загружаются или оно перегружено.
status-reembedding = Осталось обработать заново до переключения: { $count }
status-latency = Выбор карточки: обычно { $median } мс, в 95% случаев до { $slow } мс (замеров: { $count })
status-no-latency = С момента запуска карточек не запрашивали.
status-jobs = Задачи
job-collect = сбор
job-digest = подборки
job-embed = обработка постов
job-evaluate = оценка качества
job-prune = очистка
job-reindex = индексация
job-train = обучение
job-watch = самопроверка
job-line-done = ✅ { $job }: { $age }
job-line-running = ⏳ { $job }: идёт, начало { $age }
job-line-interrupted = ⏹ { $job }: прервано, начало { $age }
job-line-postponed = ⏸ { $job }: ждёт ранжирования, попытка { $age }
job-line-failed = ⚠️ { $job }: { $count } { $count ->
        [one] сбой
        [few] сбоя
       *[other] сбоев
    } подряд, последний { $age }: { $error }
button-chart = 📈 График
button-failing = ⚠️ Источники с ошибками
button-reports = 🚩 Жалобы: { $count }
chart-caption = Читатель учитывается в тот день или ту неделю, когда ответил на карточку.
chart-readers = Читателей в день
chart-retention = Сколько читателей остаётся
chart-empty = Пока нет данных
chart-days-ago = дней назад
chart-week-after-joining = неделя с начала чтения

alert-job = ⚠️ Задача «{ $job }» раз за разом не удаётся: { $detail }
alert-disk = ⚠️ На диске осталось всего { $detail } МБ. Освободите место или уменьшите WINNOW_KEEP_DAYS.
alert-feeds = ⚠️ Большинство лент ({ $detail }) не работает уже несколько часов. Проверьте сеть сервера.
alert-worker = ⚠️ Сервис ранжирования не отвечает: { $detail }
alert-memory = ⚠️ На обучение не хватило памяти, и я его остановил. Лента работает и по-прежнему учитывает оценки каждого читателя. Чтобы шло и обучение, добавьте серверу 2 ГБ памяти или подкачки.
alert-over = ✅ Снова в порядке: { $what }.
trouble-disk = диск
trouble-feeds = ленты
trouble-memory = обучение
trouble-worker = сервис ранжирования

## Readers, reports and broadcasts

readers-title = Читатели ({ $count }), сначала недавние. ⛔ блокирует; пригласить: /invite
reader-admin = администратор
reader-banned = заблокирован
reader-left = остановил бота
ban-ask = Заблокировать { $name }? Данные сохранятся, блокировку можно будет снять.
button-ban = Заблокировать
reports-title = { $count ->
        [0] Нерассмотренных жалоб нет.
        [one] Вашего решения ждёт { $count } пост. Сама по себе жалоба ничего не скрывает.
        [few] Вашего решения ждут { $count } поста. Сама по себе жалоба ничего не скрывает.
       *[other] Вашего решения ждут { $count } постов. Сама по себе жалоба ничего не скрывает.
    }
review-kept = оставлен
review-removed = убран для всех
button-review-kept = ✅ Оставить № { $number }
button-review-removed = 🗑 Убрать № { $number }
button-review-undo = ↩ Отменить № { $number }
broadcast-ask = Пришлите текст для всех читателей. Перед отправкой вы его увидите.
broadcast-confirm = Отправить это сообщение { $count } { $count ->
        [one] читателю
       *[other] читателям
    }?
broadcast-progress = Отправлено: { $sent } из { $total }.
broadcast-waiting = В очереди: { $count }. У кого пауза, тихие часы или остановлен бот, те получат позже.
broadcast-stopped = Остановлено: остальные получат сообщение, только если вы продолжите.
button-send = Отправить
button-refresh = 🔄 Обновить
button-stop = ⏹ Остановить

## Evaluation and experiments

evaluation-started = Проверяю ранжирование на оценках читателей. Это займёт от минуты до получаса; результаты пришлю.
evaluation-failed = Проверка не удалась: { $error }. Подробности в журнале бота.
evaluation-too-little = Измерять пока нечего: среди последних оценок ни у кого нет и 👍, и 👎.
evaluation = Как часто каждый способ ставит понравившийся пост выше другого (AUC; 0.50 — наугад), с 95%-ми интервалами. Проверка идёт на последних 30% ответов, модель учится на остальных. Учтено читателей: { $count }.
evaluation-key = «served» — то, что использовал бы этот бот, «untrained» — то же без обученной модели. Остальные способы проще и даны для сравнения.
evaluation-few = Читателей так мало, что интервалы получились слишком узкими.
evaluation-plot = Точки — средние, отрезки — 95%-е интервалы. Чем правее, тем лучше. P@10 — доля понравившихся среди десяти первых постов читателя.
experiments-none = Экспериментов ещё не было. Эксперимент включает части читателей другое ранжирование и сравнивает, сколько карточек им нравится.
experiment-running = Идёт, начался { $age }.
experiment-ended = Закончился { $age }.
experiment-design =
    Вариант: { $variant }
    Метод: { $method }
    Участвует читателей: { $percent }%
arm-control = Как сейчас: нравится { $percent }% (читателей: { $count })
arm-treatment = Вариант: нравится { $percent }% (читателей: { $count })
experiment-too-few = Для интервала нужно хотя бы по три читателя с разными результатами на каждой стороне.
experiment-difference = Разница: { $sign }{ $size } ± { $margin } п. п. (95%, по читателям).
experiment-open = Решайте, когда остановиться, не глядя на это число: остановка на первом удачном результате находит выигрыш там, где его нет.
experiment-better = Вариант лучше.
experiment-worse = Вариант хуже.
experiment-unclear = Разницы не видно.
experiment-stop-ask = Остановить эксперимент? Результаты сохранятся, но продолжить его будет нельзя.
plan-variant = Что сравнить с действующим ранжированием?
plan-method = В A/B-тесте каждый читатель получает одну из сторон, и читателей нужны сотни. При чередовании каждый получает карточки обеих сторон, и читателей нужно намного меньше.
plan-percent = Какая доля читателей будет участвовать?
plan-confirm = Начать этот эксперимент? Он будет идти, пока вы его не остановите.
variant-served = То же самое
variant-served-about = проверка, разницы быть не должно.
variant-untrained = Без обученных моделей
variant-untrained-about = показывает, что даёт обучение.
variant-a_j = Интересы по методу A+J
variant-a_j-about = ищет по интересам только по смыслу, уточняя его по ближайшим постам.
variant-max_min = Капсулы max-min
variant-max_min-about = делит понравившееся на более далёкие друг от друга темы.
variant-fresh = Посты посвежее
variant-fresh-about = сначала посты не старше четверти предельного возраста.
variant-focused = Меньше разнообразия
variant-focused-about = берёт лучшие посты, даже если они похожи.
method-ab = A/B-тест
method-interleaving = Чередование
button-new-experiment = 🧪 Новый эксперимент
button-start = ▶️ Начать
