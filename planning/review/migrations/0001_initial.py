import django.db.models.deletion
from django.conf import settings
from django.db import migrations, models


class Migration(migrations.Migration):

    initial = True

    dependencies = [
        ('fleet', '0001_initial'),
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.CreateModel(
            name='Change',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('at', models.DateTimeField()),
                ('by', models.TextField()),
                ('month', models.DateField(db_index=True, null=True)),
                ('subject', models.CharField(db_index=True, max_length=50)),
                ('version', models.PositiveIntegerField()),
                ('text', models.TextField()),
                ('fields', models.JSONField(default=dict)),
            ],
            options={
                'ordering': ['-pk'],
            },
        ),
        migrations.CreateModel(
            name='Action',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('version', models.PositiveIntegerField(default=0, editable=False)),
                ('title', models.CharField(max_length=200)),
                ('detail', models.TextField(blank=True, max_length=4000)),
                ('due_on', models.DateField()),
                ('horizon', models.CharField(choices=[('short', 'Short: routing, a limit, tuning'), ('long', 'Long: hardware, facility')], default='short', max_length=8)),
                ('metric', models.CharField(max_length=40)),
                ('metric_name', models.CharField(blank=True, max_length=100)),
                ('direction', models.CharField(choices=[('at_most', 'at most'), ('at_least', 'at least')], default='at_most', max_length=8)),
                ('goal', models.FloatField()),
                ('baseline', models.FloatField(null=True)),
                ('window_days', models.PositiveSmallIntegerField(default=7, verbose_name='window')),
                ('created_on', models.DateField()),
                ('done_on', models.DateField(null=True)),
                ('result', models.FloatField(null=True)),
                ('dropped', models.BooleanField(default=False)),
                ('measured', models.JSONField(default=dict)),
                ('is_settled', models.BooleanField(db_index=True, default=False)),
                ('owner', models.ForeignKey(on_delete=django.db.models.deletion.PROTECT, related_name='+', to=settings.AUTH_USER_MODEL)),
                ('pool', models.ForeignKey(null=True, on_delete=django.db.models.deletion.PROTECT, related_name='+', to='fleet.pool')),
                ('workload', models.ForeignKey(null=True, on_delete=django.db.models.deletion.PROTECT, related_name='+', to='fleet.workload', verbose_name='class')),
            ],
            options={
                'ordering': ['due_on', 'pk'],
            },
        ),
        migrations.CreateModel(
            name='Review',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('version', models.PositiveIntegerField(default=0, editable=False)),
                ('month', models.DateField(unique=True)),
                ('as_of', models.DateField()),
                ('currency', models.CharField(max_length=3)),
                ('drafted_at', models.DateTimeField()),
                ('revision', models.BigIntegerField()),
                ('content', models.JSONField()),
                ('evidence', models.JSONField()),
                ('facts', models.JSONField()),
                ('next_on', models.DateField(blank=True, null=True, verbose_name='date of the next decision')),
                ('next_evidence', models.TextField(blank=True, max_length=2000, verbose_name='evidence that it needs')),
                ('approved_at', models.DateTimeField(null=True)),
                ('minutes', models.JSONField(null=True)),
                ('next_owner', models.ForeignKey(blank=True, null=True, on_delete=django.db.models.deletion.PROTECT, related_name='+', to=settings.AUTH_USER_MODEL, verbose_name='owner of the next decision')),
                ('owner', models.ForeignKey(blank=True, null=True, on_delete=django.db.models.deletion.PROTECT, related_name='+', to=settings.AUTH_USER_MODEL, verbose_name='chair')),
            ],
            options={
                'ordering': ['-month'],
            },
        ),
        migrations.CreateModel(
            name='Decision',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('version', models.PositiveIntegerField(default=0, editable=False)),
                ('position', models.PositiveIntegerField()),
                ('proposed', models.JSONField()),
                ('status', models.CharField(choices=[('open', 'Open'), ('accepted', 'Accepted'), ('changed', 'Changed'), ('deferred', 'Deferred')], default='open', max_length=16)),
                ('replicas', models.PositiveIntegerField(null=True)),
                ('arrives_on', models.DateField(null=True)),
                ('monthly_cost', models.DecimalField(decimal_places=2, max_digits=24, null=True)),
                ('note', models.TextField(blank=True)),
                ('decided_at', models.DateTimeField(null=True)),
                ('action', models.OneToOneField(null=True, on_delete=django.db.models.deletion.SET_NULL, related_name='decision', to='review.action')),
                ('decided_by', models.ForeignKey(null=True, on_delete=django.db.models.deletion.PROTECT, related_name='+', to=settings.AUTH_USER_MODEL)),
                ('pool', models.ForeignKey(null=True, on_delete=django.db.models.deletion.PROTECT, related_name='+', to='fleet.pool')),
                ('workload', models.ForeignKey(null=True, on_delete=django.db.models.deletion.PROTECT, related_name='+', to='fleet.workload')),
                ('review', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='decisions', to='review.review')),
            ],
            options={
                'ordering': ['position', 'pk'],
            },
        ),
        migrations.CreateModel(
            name='Addendum',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('by', models.TextField()),
                ('at', models.DateTimeField()),
                ('text', models.TextField()),
                ('review', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='addenda', to='review.review')),
            ],
            options={
                'ordering': ['pk'],
            },
        ),
        migrations.AddField(
            model_name='action',
            name='reported_in',
            field=models.ForeignKey(null=True, on_delete=django.db.models.deletion.PROTECT, related_name='+', to='review.review'),
        ),
        migrations.AddField(
            model_name='action',
            name='review',
            field=models.ForeignKey(null=True, on_delete=django.db.models.deletion.PROTECT, related_name='actions', to='review.review'),
        ),
        migrations.CreateModel(
            name='ReviewSettings',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('version', models.PositiveIntegerField(default=0, editable=False)),
                ('day', models.PositiveSmallIntegerField(default=1, verbose_name='day of the month')),
                ('hour', models.PositiveSmallIntegerField(default=6)),
                ('timezone', models.CharField(blank=True, max_length=64, verbose_name='time zone')),
                ('recipients', models.JSONField(blank=True, default=list)),
                ('drafted_through', models.DateField(editable=False, null=True)),
                ('checked_on', models.DateField(editable=False, null=True)),
                ('finance_owner', models.ForeignKey(blank=True, null=True, on_delete=django.db.models.deletion.PROTECT, related_name='+', to=settings.AUTH_USER_MODEL)),
                ('infrastructure_owner', models.ForeignKey(blank=True, null=True, on_delete=django.db.models.deletion.PROTECT, related_name='+', to=settings.AUTH_USER_MODEL)),
                ('owner', models.ForeignKey(blank=True, null=True, on_delete=django.db.models.deletion.PROTECT, related_name='+', to=settings.AUTH_USER_MODEL, verbose_name='chair')),
                ('service_owner', models.ForeignKey(blank=True, null=True, on_delete=django.db.models.deletion.PROTECT, related_name='+', to=settings.AUTH_USER_MODEL)),
            ],
            options={
                'abstract': False,
            },
        ),
        migrations.CreateModel(
            name='Topic',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('version', models.PositiveIntegerField(default=0, editable=False)),
                ('name', models.CharField(choices=[('service', 'Service'), ('infrastructure', 'Infrastructure'), ('finance', 'Finance')], max_length=16)),
                ('signed_at', models.DateTimeField(null=True)),
                ('owner', models.ForeignKey(blank=True, null=True, on_delete=django.db.models.deletion.PROTECT, related_name='+', to=settings.AUTH_USER_MODEL)),
                ('review', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='topics', to='review.review')),
                ('signed_by', models.ForeignKey(null=True, on_delete=django.db.models.deletion.PROTECT, related_name='+', to=settings.AUTH_USER_MODEL)),
            ],
            options={
                'ordering': ['pk'],
            },
        ),
        migrations.CreateModel(
            name='Note',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('at', models.DateTimeField()),
                ('text', models.TextField()),
                ('by', models.ForeignKey(on_delete=django.db.models.deletion.PROTECT, related_name='+', to=settings.AUTH_USER_MODEL)),
                ('topic', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='notes', to='review.topic')),
            ],
            options={
                'ordering': ['pk'],
            },
        ),
        migrations.CreateModel(
            name='TriggerRule',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('version', models.PositiveIntegerField(default=0, editable=False)),
                ('name', models.CharField(max_length=100)),
                ('metric', models.CharField(max_length=40)),
                ('side', models.CharField(choices=[('above', 'above'), ('below', 'below')], max_length=8)),
                ('threshold', models.FloatField()),
                ('window_days', models.PositiveSmallIntegerField(default=1, verbose_name='window')),
                ('paused', models.BooleanField(default=False)),
                ('owner', models.ForeignKey(on_delete=django.db.models.deletion.PROTECT, related_name='+', to=settings.AUTH_USER_MODEL)),
                ('pool', models.ForeignKey(null=True, on_delete=django.db.models.deletion.PROTECT, related_name='+', to='fleet.pool')),
                ('workload', models.ForeignKey(null=True, on_delete=django.db.models.deletion.PROTECT, related_name='+', to='fleet.workload', verbose_name='class')),
            ],
            options={
                'ordering': ['pk'],
            },
        ),
        migrations.CreateModel(
            name='Firing',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('key', models.CharField(max_length=300)),
                ('kind', models.CharField(max_length=100)),
                ('text', models.TextField()),
                ('url', models.CharField(blank=True, max_length=500)),
                ('fired_on', models.DateField()),
                ('ended_on', models.DateField(null=True)),
                ('owner', models.ForeignKey(null=True, on_delete=django.db.models.deletion.PROTECT, related_name='+', to=settings.AUTH_USER_MODEL)),
                ('reported_in', models.ForeignKey(null=True, on_delete=django.db.models.deletion.PROTECT, related_name='+', to='review.review')),
            ],
            options={
                'ordering': ['-fired_on', 'pk'],
                'constraints': [models.UniqueConstraint(condition=models.Q(('ended_on', None)), fields=('key',), name='one_episode_at_a_time')],
            },
        ),
        migrations.CreateModel(
            name='Delivery',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('event', models.CharField(max_length=100)),
                ('address', models.CharField(blank=True, max_length=320)),
                ('subject', models.TextField()),
                ('body', models.TextField()),
                ('message_id', models.UUIDField()),
                ('status', models.CharField(choices=[('pending', 'Pending'), ('sent', 'Sent'), ('failed', 'Failed')], db_index=True, default='pending', max_length=16)),
                ('created_at', models.DateTimeField()),
                ('attempts', models.PositiveIntegerField(default=0)),
                ('next_try_at', models.DateTimeField()),
                ('sent_at', models.DateTimeField(null=True)),
                ('error', models.TextField(blank=True)),
                ('review', models.ForeignKey(null=True, on_delete=django.db.models.deletion.CASCADE, related_name='+', to='review.review')),
            ],
            options={
                'ordering': ['-pk'],
                'constraints': [models.UniqueConstraint(fields=('event', 'address'), name='one_delivery_of_each_event')],
            },
        ),
        migrations.AddConstraint(
            model_name='topic',
            constraint=models.UniqueConstraint(fields=('review', 'name'), name='one_topic_of_each_name'),
        ),
    ]
