"""What the take-home studies are about. Any story can hold any trap. Each text is (English, Spanish)."""

from typing import NamedTuple

Texts = tuple[str, str]


class Column(NamedTuple):
    name: Texts
    meaning: Texts
    mean: float = 0
    sd: float = 1


class Story(NamedTuple):
    title: Texts
    setting: Texts
    outcome: Column
    treatment: Column
    labels: tuple[Column, Column]  # two ways in which the rows are grouped
    covariates: tuple[Column, ...]  # each could be measured before the programme, or after


STORIES = (
    Story(
        ("Coaching for job seekers", "Orientación para quienes buscan empleo"),
        (
            "An employment service coached some of its job seekers. Each row is one person. Did coaching change their earnings?",
            "Un servicio de empleo orientó a parte de sus usuarios. Cada fila es una persona. ¿Cambió la orientación sus ingresos?",
        ),
        Column(
            ("earnings", "ingresos"), ("monthly earnings a year later", "ingresos mensuales un año después"), 2400, 150
        ),
        Column(("coached", "orientacion"), ("1 if coached", "1 si recibió orientación")),
        (
            Column(("office", "oficina"), ("the person's office", "la oficina de la persona")),
            Column(("trade", "oficio"), ("the person's trade", "el oficio de la persona")),
        ),
        (
            Column(("search_hours", "horas_busqueda"), ("hours of search a month", "horas de búsqueda al mes"), 60, 8),
            Column(
                ("contacts", "contactos"), ("index of professional contacts", "índice de contactos laborales"), 50, 7
            ),
            Column(
                ("wage_asked", "salario_pedido"), ("the least wage accepted", "el menor salario aceptado"), 1800, 200
            ),
            Column(
                ("skills", "habilidades"), ("score in a skills test", "puntaje en una prueba de habilidades"), 100, 12
            ),
            Column(("confidence", "confianza"), ("index of confidence", "índice de confianza"), 50, 6),
            Column(("savings", "ahorros"), ("savings", "ahorros"), 6000, 800),
            Column(
                ("commute", "traslado"),
                ("longest commute accepted, in minutes", "traslado máximo aceptado, en minutos"),
                45,
                6,
            ),
            Column(("health", "salud"), ("index of health", "índice de salud"), 60, 5),
        ),
    ),
    Story(
        ("Tutoring after school", "Tutorías después de clases"),
        (
            "A ministry gave some pupils a tutor. Each row is one pupil. Did tutoring change their exam scores?",
            "Un ministerio dio tutorías a algunos estudiantes. Cada fila es un estudiante. ¿Cambiaron las tutorías su puntaje?",
        ),
        Column(("exam", "examen"), ("exam score a year later", "puntaje del examen un año después"), 500, 25),
        Column(("tutored", "tutoria"), ("1 if tutored", "1 si recibió tutorías")),
        (
            Column(("school", "escuela"), ("the pupil's school", "la escuela del estudiante")),
            Column(("neighbourhood", "barrio"), ("the pupil's neighbourhood", "el barrio del estudiante")),
        ),
        (
            Column(("homework", "tareas"), ("minutes of homework a day", "minutos de tareas al día"), 70, 9),
            Column(("reading", "lectura"), ("score in a reading test", "puntaje en una prueba de lectura"), 100, 12),
            Column(
                ("arithmetic", "aritmetica"),
                ("score in an arithmetic test", "puntaje en una prueba de aritmética"),
                100,
                12,
            ),
            Column(("motivation", "motivacion"), ("index of motivation", "índice de motivación"), 50, 6),
            Column(("screen_time", "pantallas"), ("minutes on screens a day", "minutos de pantalla al día"), 180, 22),
            Column(
                ("parents", "familia"), ("index of the parents' involvement", "índice de participación familiar"), 50, 7
            ),
            Column(("conduct", "conducta"), ("the teacher's rating of conduct", "calificación de conducta"), 60, 5),
            Column(("sleep", "sueno"), ("minutes of sleep a night", "minutos de sueño por noche"), 480, 25),
        ),
    ),
    Story(
        ("Advice for small shops", "Asesoría para pequeños comercios"),
        (
            "A bank sent a consultant to some of its small clients. Each row is one shop. Did the advice change their profits?",
            "Un banco asesoró a algunos de sus clientes pequeños. Cada fila es un comercio. ¿Cambió la asesoría sus ganancias?",
        ),
        Column(("profit", "ganancia"), ("monthly profit a year later", "ganancia mensual un año después"), 5000, 300),
        Column(("advised", "asesoria"), ("1 if advised", "1 si recibió asesoría")),
        (
            Column(("branch", "sucursal"), ("the shop's branch of the bank", "la sucursal bancaria del comercio")),
            Column(("sector", "rubro"), ("the shop's line of business", "el rubro del comercio")),
        ),
        (
            Column(("stock", "inventario"), ("value of the stock", "valor del inventario"), 9000, 1100),
            Column(("customers", "clientes"), ("customers a day", "clientes por día"), 120, 15),
            Column(("open_hours", "horas_abierto"), ("hours open a week", "horas de atención por semana"), 60, 6),
            Column(("credit_score", "puntaje_credito"), ("credit score", "puntaje de crédito"), 650, 35),
            Column(("records", "registros"), ("index of bookkeeping", "índice de calidad contable"), 50, 7),
            Column(("advertising", "publicidad"), ("spending on advertising", "gasto en publicidad"), 400, 50),
            Column(("products", "productos"), ("products on sale", "productos a la venta"), 300, 40),
            Column(("debt", "deuda"), ("debt to suppliers", "deuda con proveedores"), 4000, 500),
        ),
    ),
)
