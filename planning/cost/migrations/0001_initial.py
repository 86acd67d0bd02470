import django.core.validators
from django.db import migrations, models


class Migration(migrations.Migration):

    initial = True

    dependencies = [
        ('fleet', '0001_initial'),
    ]

    operations = [
        migrations.CreateModel(
            name='CostSettings',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('fiscal_year_starts', models.PositiveSmallIntegerField(choices=[(1, 'January'), (2, 'February'), (3, 'March'), (4, 'April'), (5, 'May'), (6, 'June'), (7, 'July'), (8, 'August'), (9, 'September'), (10, 'October'), (11, 'November'), (12, 'December')], default=1, verbose_name='fiscal year starts in')),
                ('output_weight', models.FloatField(default=4, help_text="Shares a pool's cost between classes and tenants, and between input and output.", validators=[django.core.validators.MinValueValidator(0.01), django.core.validators.MaxValueValidator(1000)], verbose_name='cost of an output token, in input tokens')),
            ],
        ),
        migrations.CreateModel(
            name='Site',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('name', models.CharField(help_text='Pools and owned machines whose region has this name are at the site.', max_length=100, unique=True)),
                ('count', models.PositiveIntegerField(default=1, help_text='Demand is split evenly between them.', validators=[django.core.validators.MinValueValidator(1), django.core.validators.MaxValueValidator(100000)], verbose_name='sites like it')),
                ('max_watts', models.PositiveIntegerField(blank=True, help_text='For new machines at one site.', null=True, validators=[django.core.validators.MinValueValidator(1), django.core.validators.MaxValueValidator(100000000)], verbose_name='power limit (W)')),
                ('no_gpu', models.BooleanField(default=False, verbose_name='no GPU')),
                ('data_stays', models.BooleanField(default=False, verbose_name='data may not leave')),
                ('escalated_share', models.FloatField(default=0, help_text='0.1 is 10% of requests.', validators=[django.core.validators.MinValueValidator(0), django.core.validators.MaxValueValidator(0.99)], verbose_name='share escalated to the centre')),
                ('classes', models.ManyToManyField(blank=True, help_text='Those that run there.', related_name='sites', to='fleet.workload')),
            ],
        ),
    ]
