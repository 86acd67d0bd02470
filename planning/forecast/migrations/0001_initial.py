import datetime
import django.core.validators
import django.db.models.deletion
from django.db import migrations, models


class Migration(migrations.Migration):

    initial = True

    dependencies = [
        ('fleet', '0001_initial'),
    ]

    operations = [
        migrations.CreateModel(
            name='Exclusion',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('first_day', models.DateField(validators=[django.core.validators.MinValueValidator(datetime.date(1971, 1, 1)), django.core.validators.MaxValueValidator(datetime.date(2199, 12, 31))], verbose_name='first day')),
                ('last_day', models.DateField(validators=[django.core.validators.MinValueValidator(datetime.date(1971, 1, 1)), django.core.validators.MaxValueValidator(datetime.date(2199, 12, 31))], verbose_name='last day')),
                ('reason', models.CharField(max_length=500)),
                ('workload', models.ForeignKey(blank=True, help_text='Every class if empty.', null=True, on_delete=django.db.models.deletion.PROTECT, to='fleet.workload', verbose_name='class')),
            ],
            options={
                'ordering': ['-first_day', 'pk'],
            },
        ),
        migrations.CreateModel(
            name='Scenario',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('name', models.CharField(max_length=100, unique=True)),
                ('archived', models.BooleanField(default=False, help_text='Leaves it out of plans and lists, and keeps its history.')),
                ('notes', models.CharField(blank=True, max_length=500)),
                ('is_record', models.BooleanField(default=False, verbose_name='plan of record')),
            ],
            options={
                'ordering': ['pk'],
                'abstract': False,
                'constraints': [models.UniqueConstraint(condition=models.Q(('is_record', True)), fields=('is_record',), name='one_plan_of_record')],
            },
        ),
        migrations.CreateModel(
            name='Assumption',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('kind', models.CharField(choices=[('users', 'More users'), ('growth', 'A growth rate that replaces the trend'), ('launch', 'A launch'), ('event', 'A seasonal event'), ('context', 'Longer contexts'), ('answers', 'Longer answers'), ('move', 'A move to another model'), ('retire', 'A retirement')], max_length=16)),
                ('starts_on', models.DateField(validators=[django.core.validators.MinValueValidator(datetime.date(1971, 1, 1)), django.core.validators.MaxValueValidator(datetime.date(2199, 12, 31))], verbose_name='starts on')),
                ('ends_on', models.DateField(blank=True, null=True, validators=[django.core.validators.MinValueValidator(datetime.date(1971, 1, 1)), django.core.validators.MaxValueValidator(datetime.date(2199, 12, 31))], verbose_name='ends on')),
                ('normal', models.FloatField(help_text='A share; a share a month for growth; requests a day for a launch.')),
                ('high', models.FloatField(help_text='The same in the high case.')),
                ('yearly', models.BooleanField(default=False, verbose_name='comes back every year')),
                ('owner', models.CharField(help_text='Who answers for it.', max_length=100)),
                ('reason', models.CharField(max_length=500)),
                ('to_pool', models.ForeignKey(blank=True, null=True, on_delete=django.db.models.deletion.PROTECT, related_name='+', to='fleet.pool')),
                ('workload', models.ForeignKey(on_delete=django.db.models.deletion.PROTECT, related_name='+', to='fleet.workload', verbose_name='class')),
                ('scenario', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='assumptions', to='forecast.scenario')),
            ],
            options={
                'ordering': ['starts_on', 'pk'],
            },
        ),
        migrations.CreateModel(
            name='SupplyChange',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('replicas', models.IntegerField(help_text='Below 0 for replicas that retire.', validators=[django.core.validators.MinValueValidator(-1000000), django.core.validators.MaxValueValidator(1000000)])),
                ('on', models.DateField(help_text='When they serve traffic, or stop.', validators=[django.core.validators.MinValueValidator(datetime.date(1971, 1, 1)), django.core.validators.MaxValueValidator(datetime.date(2199, 12, 31))], verbose_name='day')),
                ('status', models.CharField(choices=[('approved', 'Approved'), ('ordered', 'Ordered'), ('done', 'Done'), ('cancelled', 'Cancelled')], default='ordered', max_length=16)),
                ('note', models.CharField(blank=True, max_length=500)),
                ('reference', models.CharField(blank=True, editable=False, max_length=100)),
                ('pool', models.ForeignKey(on_delete=django.db.models.deletion.PROTECT, related_name='supply_changes', to='fleet.pool')),
            ],
            options={
                'ordering': ['on', 'pk'],
            },
        ),
        migrations.CreateModel(
            name='TrainingGoal',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('score', models.CharField(help_text='Such as gsm8k 0.80 for release 7.', max_length=200, verbose_name='score to reach')),
                ('samples', models.BigIntegerField(help_text='How many it takes to reach that score.', validators=[django.core.validators.MinValueValidator(1), django.core.validators.MaxValueValidator(1000000000000000000)])),
                ('started_on', models.DateField(blank=True, help_text="The class's samples since this day count as done.", null=True, validators=[django.core.validators.MinValueValidator(datetime.date(1971, 1, 1)), django.core.validators.MaxValueValidator(datetime.date(2199, 12, 31))], verbose_name='counted from')),
                ('workload', models.OneToOneField(on_delete=django.db.models.deletion.CASCADE, related_name='+', to='fleet.workload', verbose_name='class')),
            ],
            options={
                'ordering': ['pk'],
            },
        ),
        migrations.CreateModel(
            name='IssuedForecast',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('issued_on', models.DateField()),
                ('method', models.PositiveIntegerField()),
                ('inputs', models.JSONField()),
                ('result', models.JSONField()),
                ('created_at', models.DateTimeField(auto_now_add=True)),
                ('workload', models.ForeignKey(db_index=False, on_delete=django.db.models.deletion.PROTECT, related_name='+', to='fleet.workload')),
            ],
            options={
                'ordering': ['issued_on', 'pk'],
                'constraints': [models.UniqueConstraint(fields=('workload', 'issued_on'), name='one_forecast_a_day')],
            },
        ),
    ]
