import django.db.models.deletion
from django.db import migrations, models


class Migration(migrations.Migration):

    initial = True

    dependencies = [
        ('fleet', '0001_initial'),
    ]

    operations = [
        migrations.CreateModel(
            name='Upload',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('name', models.CharField(max_length=500)),
                ('kind', models.CharField(max_length=16)),
                ('format', models.CharField(max_length=100)),
                ('published', models.BooleanField(default=False)),
                ('report', models.JSONField(default=dict)),
                ('imported_by', models.CharField(blank=True, max_length=200)),
                ('created_at', models.DateTimeField(auto_now_add=True)),
            ],
        ),
        migrations.CreateModel(
            name='StoredPoint',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('digest', models.CharField(max_length=64)),
                ('values', models.JSONField()),
                ('profile', models.ForeignKey(on_delete=django.db.models.deletion.PROTECT, related_name='points', to='fleet.profile')),
                ('upload', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='points', to='telemetry.upload')),
            ],
        ),
        migrations.CreateModel(
            name='DailyDemand',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('day', models.DateField()),
                ('arrived', models.FloatField()),
                ('counted_s', models.FloatField()),
                ('peak_hour_per_s', models.FloatField(null=True)),
                ('burst_ratio', models.FloatField(null=True)),
                ('peak_window_per_s', models.FloatField(null=True)),
                ('input_tokens', models.FloatField(null=True)),
                ('output_tokens', models.FloatField(null=True)),
                ('sized', models.FloatField(null=True)),
                ('workload', models.ForeignKey(db_index=False, on_delete=django.db.models.deletion.PROTECT, to='fleet.workload')),
            ],
            options={
                'constraints': [models.UniqueConstraint(fields=('workload', 'day'), name='one_demand_a_day')],
            },
        ),
        migrations.CreateModel(
            name='Day',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('start_s', models.BigIntegerField()),
                ('length_s', models.IntegerField()),
                ('origin', models.CharField(max_length=16)),
                ('observed_s', models.FloatField()),
                ('estimated_s', models.FloatField()),
                ('refused_s', models.FloatField()),
                ('arrived', models.FloatField(null=True)),
                ('rejected', models.FloatField(null=True)),
                ('failed', models.FloatField(null=True)),
                ('completed', models.FloatField(null=True)),
                ('in_target', models.FloatField(null=True)),
                ('unjudged', models.FloatField(null=True)),
                ('input_tokens', models.FloatField(null=True)),
                ('output_tokens', models.FloatField(null=True)),
                ('cached_tokens', models.FloatField(null=True)),
                ('sized', models.FloatField(null=True)),
                ('contested', models.FloatField(null=True)),
                ('uncounted', models.FloatField(null=True)),
                ('histograms', models.BinaryField()),
                ('workload', models.ForeignKey(db_index=False, on_delete=django.db.models.deletion.PROTECT, to='fleet.workload')),
            ],
            options={
                'abstract': False,
                'indexes': [models.Index(fields=['workload', 'start_s'], name='telemetry_d_workloa_585c66_idx')],
            },
        ),
        migrations.CreateModel(
            name='Hour',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('start_s', models.BigIntegerField()),
                ('length_s', models.IntegerField()),
                ('origin', models.CharField(max_length=16)),
                ('observed_s', models.FloatField()),
                ('estimated_s', models.FloatField()),
                ('refused_s', models.FloatField()),
                ('arrived', models.FloatField(null=True)),
                ('rejected', models.FloatField(null=True)),
                ('failed', models.FloatField(null=True)),
                ('completed', models.FloatField(null=True)),
                ('in_target', models.FloatField(null=True)),
                ('unjudged', models.FloatField(null=True)),
                ('input_tokens', models.FloatField(null=True)),
                ('output_tokens', models.FloatField(null=True)),
                ('cached_tokens', models.FloatField(null=True)),
                ('sized', models.FloatField(null=True)),
                ('contested', models.FloatField(null=True)),
                ('uncounted', models.FloatField(null=True)),
                ('histograms', models.BinaryField()),
                ('workload', models.ForeignKey(db_index=False, on_delete=django.db.models.deletion.PROTECT, to='fleet.workload')),
            ],
            options={
                'abstract': False,
                'indexes': [models.Index(fields=['workload', 'start_s'], name='telemetry_h_workloa_a31630_idx')],
            },
        ),
        migrations.CreateModel(
            name='RawWindow',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('start_s', models.BigIntegerField()),
                ('length_s', models.IntegerField()),
                ('origin', models.CharField(max_length=16)),
                ('observed_s', models.FloatField()),
                ('estimated_s', models.FloatField()),
                ('refused_s', models.FloatField()),
                ('arrived', models.FloatField(null=True)),
                ('rejected', models.FloatField(null=True)),
                ('failed', models.FloatField(null=True)),
                ('completed', models.FloatField(null=True)),
                ('in_target', models.FloatField(null=True)),
                ('unjudged', models.FloatField(null=True)),
                ('input_tokens', models.FloatField(null=True)),
                ('output_tokens', models.FloatField(null=True)),
                ('cached_tokens', models.FloatField(null=True)),
                ('sized', models.FloatField(null=True)),
                ('contested', models.FloatField(null=True)),
                ('uncounted', models.FloatField(null=True)),
                ('histograms', models.BinaryField()),
                ('source', models.ForeignKey(db_index=False, null=True, on_delete=django.db.models.deletion.PROTECT, to='fleet.source')),
                ('workload', models.ForeignKey(db_index=False, on_delete=django.db.models.deletion.PROTECT, to='fleet.workload')),
            ],
            options={
                'abstract': False,
                'indexes': [models.Index(fields=['workload', 'start_s'], name='telemetry_r_workloa_33a8a5_idx')],
            },
        ),
        migrations.CreateModel(
            name='Reading',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('start_s', models.BigIntegerField()),
                ('length_s', models.IntegerField()),
                ('values', models.JSONField()),
                ('labels', models.JSONField(default=dict)),
                ('pool', models.ForeignKey(db_index=False, null=True, on_delete=django.db.models.deletion.PROTECT, to='fleet.pool')),
                ('source', models.ForeignKey(db_index=False, on_delete=django.db.models.deletion.PROTECT, to='fleet.source')),
                ('workload', models.ForeignKey(db_index=False, null=True, on_delete=django.db.models.deletion.PROTECT, to='fleet.workload')),
            ],
            options={
                'indexes': [models.Index(fields=['workload', 'start_s'], name='telemetry_r_workloa_1072a4_idx'), models.Index(fields=['pool', 'start_s'], name='telemetry_r_pool_id_0bd9dd_idx')],
            },
        ),
        migrations.CreateModel(
            name='Block',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('origin', models.CharField(max_length=16)),
                ('first_s', models.FloatField()),
                ('last_s', models.FloatField()),
                ('rows', models.PositiveIntegerField()),
                ('data', models.BinaryField()),
                ('workload', models.ForeignKey(db_index=False, on_delete=django.db.models.deletion.PROTECT, to='fleet.workload')),
                ('upload', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='blocks', to='telemetry.upload')),
            ],
            options={
                'indexes': [models.Index(fields=['workload', 'origin', 'first_s'], name='telemetry_b_workloa_c03e8c_idx')],
            },
        ),
    ]
